"""RSpec."""

from __future__ import annotations

import re
from textwrap import dedent

from gate.paths import joined
from gate.runners.folder import sampled
from gate.runners.known.ruby import bundled
from gate.runners.known.ruby import instrument as instrument
from gate.runners.programs import has_option
from gate.runners.results.builder import MOST_DETAILED, Tally, keep
from gate.runners.table import is_test_file
from gate.runners.vocabulary import PATH, Vocabulary
from gate.settings.values import COMPUTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.options import RunOptions
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

GREEN = r"^[1-9]\d* examples?, 0 failures(?:, \d+ pending)?$"
RED = r"^\d+ examples?, (?:[1-9]\d* failures?|.* occurred outside of examples)"
PARTIAL = r"^Run options:"
LANDMARK = r"\d+ examples?, \d+ failures?"
_TELLING = (
    r"(?P<run>\d{1,9}) examples?, (?P<failed>\d{1,9}) failures?(?:, (?P<pending>\d{1,9}) pending)?"
    r"(?P<errors>.* outside of examples)?|(?P<heading>Failures:$|Pending:|Finished in )"
    r"|  \d+\) (?P<title>.+)"
)
_CONFIGURED = (
    r"(?m)^(?P<margin>[ \t]*)\w+\.(?P<name>filter_run(?:_excluding|_including)?|exclude_pattern"
    r"|pattern|failure_exit_code|dry_run)\b[ =(]*(?P<value>[^#\n]*)"
)

OPTIONS = Vocabulary(
    variable="SPEC_OPTS",
    valued="-f --format -o --out -I --order --seed --default-path --failure-exit-code "
    "--error-exit-code --deprecation-out",
    shown="-f format -o out -c color colour *-color tty -b backtrace -p profile no-profile "
    "deprecation-out",
    harmless="order seed fail-fast no-fail-fast -w warnings -I -r=spec_helper require=spec_helper "
    "-r=rails_helper require=rails_helper",
    selects="-P pattern default-path",
    excludes="exclude-pattern",
    filters="-t tag -e example -E example-matches",
    drops="-t=~* --tag=~*",
    narrows="dry-run only-failures -n next-failure failure-exit-code=0 error-exit-code=0 "
    "--version --help",
    configs="-O --options",
    preloads="-r require",
)


def matches(args: Sequence[str]) -> bool:
    return not has_option(args, "--dry-run --init -v --bisect")


def default_command(folder: Folder) -> str:
    if not (tests := [path for path in folder.files if is_test_file(path, "rspec")]):
        return ""
    # minitest has specs too.
    texts = sampled(folder, ["spec/spec_helper.rb", *tests])
    is_other = any(re.search(r"(?m)^require .minitest", text) for text in texts)
    return "" if is_other and not folder.text(".rspec") else bundled(folder, "rspec")


def settings(step: Step, given: RunOptions, files: FileTree) -> RunOptions:
    from gate.runners.options import split_words

    run = given
    for name in given.values(OPTIONS.configs) or (".rspec", ".rspec-local"):
        path = joined(step.folder, name)
        flags = split_words(re.sub(r"(?m)^\s*#.*", "", files.text(path)))
        run = run.from_file(path, "RSpec's options").with_flags(flags)
    for name in ("spec_helper.rb", "rails_helper.rb"):
        path = joined(step.folder, "spec", name)
        run = _with_helper(run.from_file(path, "RSpec's configuration"), files.text(path))
    if not run.values(f"{PATH} {OPTIONS.selects}"):
        run = run.with_setting("pattern", "spec/**/*_spec.rb", "")
    # Each of these may hold several globs.
    split = {
        (name, glob): words
        for (name, value), words in run.settings.items()
        for glob in (re.split(r", *(?![^{]*\})", value) if name.endswith("pattern") else [value])
    }
    return run.but(settings=split)


def _with_helper(run: RunOptions, text: str) -> RunOptions:
    text = re.sub(r"(?ms)^=begin\b.*?^=end\b", "", text)
    for found in re.finditer(_CONFIGURED, text):
        name, written, words = found["name"], found["value"].strip(" )"), found[0].strip()
        # What stands deeper than the block's own lines is most often in a branch.
        if len(found["margin"].expandtabs(2)) > 2 or re.search(r"\b(?:if|unless)\b|->", written):
            written = COMPUTED + written
        if not name.startswith("filter_run"):
            run = run.with_setting(name, written.strip("\"'"), words)
        elif "focus" not in written:  # It leaves nothing out until a test has that mark.
            tags = re.sub(r"\btrue\b", "", written)
            is_dropped = name.endswith("excluding") and not tags.startswith(COMPUTED)
            run = run.with_setting("tag", f"~{tags}" if is_dropped else tags, words)
    return run


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    """A failure is printed under its groups' names and its own, with only spaces between them."""
    telling = re.compile(_TELLING)
    failures: list[list[str]] = []
    is_listing = False
    for line in lines:
        found = telling.match(line)
        if not found:
            if is_listing and failures:
                keep(failures[-1], line)
        elif found["heading"]:
            is_listing = found["heading"] == "Failures:"
        elif found["title"]:
            if is_listing and len(failures) < MOST_DETAILED:
                failures.append([found["title"]])
        else:
            for title, *account in failures:
                _add_failure(tally, title, "\n".join(account))
            failed, pending = int(found["failed"]), int(found["pending"] or 0)
            tally.close_run_of(int(found["run"]), failed, pending)
            tally.finished &= not found["errors"]
            failures = []


def _add_failure(tally: Tally, title: str, account: str) -> None:
    frames = re.findall(r"(?m)^ +# \./(.+?):(\d+)", account)
    file = next((path for path, _ in reversed(frames) if is_test_file(path, "rspec")), "")
    name = tally.add_another(" > ".join(filter(None, [file, title])), "failed")
    message = dedent(re.sub(r"(?m)^ +# .*\n?|^\n", "", account))
    tally.explain(name, ":".join(frames[0]) if frames else "", message)
