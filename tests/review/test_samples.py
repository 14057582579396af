"""Each way in which a change to a test, or to what runs it, is held or is spared."""

from pathlib import Path

from tests.samples import each_sample, files_of, parts_of, verdict_of


@each_sample(Path(__file__).with_name("samples"))
def test_a_sample_gets_its_verdict(reviewed, verdict, body):
    check = next((command for command, _ in parts_of(body, "$$$")), "")
    assert verdict_of(reviewed(*files_of(body), check)) == verdict
