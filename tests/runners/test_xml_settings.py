"""XML as settings: as users really save it, and as nobody should."""

import pytest

from gate.settings.formats import data_of, text_of
from gate.settings.values import Unreadable

CLEAN = "<project><a>1</a><a>2</a><b c='d'>e</b></project>"
SAVED = (
    '\ufeff<?xml version="1.0" encoding="ISO-8859-1"?>\r\n<!-- <a>0</a> -->\r\n'
    '<p:project xmlns:p="urn:a" xmlns="urn:b">\r\n  <a> 1 </a>\r\n  <a><![CDATA[2]]></a>\r\n'
    '  <b c="d">e&oslash;</b>\r\n</p:project>\r\n'
)


def test_a_file_as_it_is_really_saved_says_what_a_clean_one_does():
    expected = {"project": {"a": ["1", "2"], "b": {"@c": "d", "#text": "e"}}}
    assert data_of("pom.xml", text_of(SAVED.encode())) == data_of("pom.xml", CLEAN) == expected


@pytest.mark.parametrize("text", ['<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "<a><b></a>"])
def test_entities_and_broken_markup_are_unreadable(text):
    with pytest.raises(Unreadable):
        data_of("pom.xml", text)
