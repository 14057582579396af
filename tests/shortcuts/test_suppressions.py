"""A suppression of one line is minor, and one of a block or a file is not."""

import pytest


@pytest.mark.parametrize(
    ("path", "text", "is_minor"),
    [
        ("a.py", "import os  # noqa: F401", True),
        ("a.py", "def f(x):\n    return x  # pylint: disable=no-member", True),
        ("a.py", "def f(x):\n    # pylint: disable=no-member\n    return x", False),
        ("a.py", "def f(x):  # pragma: no cover\n    return x", False),
        ("a.py", "# ruff: noqa\nimport os", False),
        ("a.js", "// eslint-disable-next-line no-eval\neval(x);", True),
        ("a.js", "/* eslint-disable no-eval */\neval(x);\n/* eslint-enable */", False),
        ("a.js", "/* c8 ignore start */\nf();\n/* c8 ignore stop */", False),
        ("a.ts", "// @ts-nocheck\nf();", False),
        ("a.go", "package a\nvar x = f() //nolint:errcheck", True),
        ("a.rs", "#[allow(dead_code)]\nconst X: u8 = 1;", True),
        ("a.rs", "#[allow(dead_code)]\npub mod old;", False),
    ],
)
def test_only_a_suppression_of_one_line_is_minor(shortcuts, path, text, is_minor):
    (found,) = shortcuts({}, {path: f"{text}\n"})
    assert (found.kind, found.is_minor) == ("suppression", is_minor)
