import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.shell.analyse import NO_DISK, analyse

PAST_A_LIMIT = {
    "long": "x" * 1_000_001,
    "long code": "a;" * 400_000,
    "many commands": "a;" * 20_000,
    "nested substitutions": "echo " + "$(" * 1000 + "a" + ")" * 1000,
    "nested subshells": "( " * 1000 + "a" + " )" * 1000,
    "nested ifs": "if a; then " * 1000 + "a" + "; fi" * 1000,
    "nested evals": "eval " * 1000 + "a",
    "nested wrappers": "env " * 1000 + "a",
    "nested expansions": "cat <<E\n" + "${a:-" * 190_000,
    "an unfinished pipeline": "a|" * 20_000,
    "errors that make the parser read again": ")" * 40_000,
    "braces that multiply": "echo " + "{a,b}" * 40,
    "a variable that doubles": "a=x;" + "a=$a$a;" * 60,
}
PIECES = (
    "rm |cp |cd |find |git |sh -c |eval |xargs |echo |a|tests/a.py|-i|-|--|=|*|~|/|..| |\n|;|&|&&|"
    "<|>|<<|<<-|<<<|E|'|\"|`|\\|$|$(|${|$((|(|)|{|}|[|]|,|#|!|"
    "if |then |fi|for |in |do |done|é|\0|\ud800|@"
)


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_command_past_a_limit_is_refused(name):
    analysis = analyse(PAST_A_LIMIT[name], "/p", NO_DISK)
    assert analysis.refusal.startswith("the command ")
    assert not analysis.read_only


@pytest.mark.parametrize("delimiter", ["E", "'E'"])
def test_a_heredoc_of_nearly_a_megabyte_gets_a_decision(look, spell, delimiter):
    body = "it's | (only) <text>\n" * 47_000
    assert spell(look(f"cat > big <<{delimiter}\n{body}E\nrm new.py").writes) == "big new.py"


def test_a_long_list_is_not_deep(look, spell):
    assert spell(look("true && " * 1000 + "rm new.py").writes) == "new.py"


def test_loops_too_long_to_follow_are_cut_short_not_refused(look, spell):
    command = "for a in {1..999}; do for b in {1..999}; do echo $a; done; done; rm new.py"
    assert spell(look(command).writes) == "new.py"


@settings(derandomize=True, deadline=None, max_examples=500)
@given(
    st.lists(st.sampled_from([*PIECES.split("|"), "|"]), max_size=20).map("".join),
    st.sampled_from(["bash", "powershell"]),
)
def test_any_text_gives_absolute_paths_and_no_error(command, dialect):
    analysis = analyse(command, "/p", NO_DISK, dialect=dialect)
    assert all(item.path.startswith("/") for item in analysis.writes + analysis.reads)
    assert not (analysis.read_only and analysis.writes)


def test_a_bracket_after_a_heredoc_s_delimiter_is_a_parse_error(look):
    analysis = look("cat <<E(F\n`a`\nE")
    assert (analysis.writes, analysis.refusal, analysis.read_only) == ((), "", False)


def test_a_heredoc_in_an_unknown_word_can_be_parsed_again(look, spell):
    analysis = look("eval \"$(python <<'E'\nprint()\nE\n); rm new.py\"")
    assert spell(analysis.writes) == "new.py"


def test_a_heredoc_in_an_unknown_word_leaves_printable_arguments(look):
    (argument,) = look("echo \"$(python <<'E'\nprint()\nE\n)\"").runs[-1].args
    assert argument.isascii()


def test_an_analysis_loads_none_of_the_heavy_modules():
    code = (
        "import sys; before = set(sys.modules)\n"
        "from gate.shell.analyse import NO_DISK, analyse\n"
        "assert analyse('git status | head', '/p', NO_DISK).read_only\n"
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"typing", "pathlib", "tree_sitter", "gate.shell.following.powershell"}.isdisjoint(
        loaded
    )
