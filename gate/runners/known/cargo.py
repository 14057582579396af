"""`cargo test`."""

from __future__ import annotations

import re

from gate.runners.programs import has_option
from gate.runners.results.builder import Tally, keep, totals_in
from gate.runners.vocabulary import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.plan import Plan
    from gate.runners.results.report import Outcome

_OUTCOMES: dict[str, Outcome] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
_TELLING = (
    r" +Running .*[/\\](?P<binary>[\w-]+)-[0-9a-f]{16}(?:\.exe)?\)?$| +(?P<docs>Doc-tests) "
    r"|(?P<start>running \d+ tests?)$|test result: \w+\. (?P<totals>.*)"
    r"|test (?P<test>.+?) \.\.\. (?P<outcome>ok|FAILED|ignored)(?:,.*)?$"
    r"|---- (?P<explained>.+) stdout ----$|(?P<listing>failures|successes):$"
    r"|error: could not compile `(?P<crate>[^`]+)`|(?P<error>error(?:\[E\d+\])?: )"
)
GREEN = r"^test result: ok\. [1-9]\d* passed"
RED = r"^test result: FAILED\.|^error: (?:test failed|doctest failed|could not compile)"
PARTIAL = r"^test result: .* [1-9]\d* filtered out"
LANDMARK = r"running \d+ tests?$|error: could not compile `"

OPTIONS = Vocabulary(
    valued="-F --features -j --jobs --color --target --manifest-path --test-threads --profile",
    shown="-v -q --verbose --quiet --color",
    harmless="PATH=test PATH=t -j --jobs --locked --offline --frozen --no-fail-fast --nocapture "
    "--test-threads",
    stricter="--include-ignored",
    filters="PATH -p --package --test --bin",
    drops="--skip --exclude",
    narrows="--no-run --list --lib --doc --bins --ignored",
    widens="--workspace --all-features",
)


def matches(args: Sequence[str]) -> bool:
    words = [word for word in args if not word.startswith(("-", "+"))]
    return words[:1] in (["test"], ["t"]) and not has_option(args, "--no-run --list")


def instrument(plan: Plan) -> Plan:
    """cargo needs nothing, but its tests must not see the probes of the check's other runners."""
    return plan.with_launcher("cargo") if plan.files else plan


def default_command(folder: Folder) -> str:
    if "Cargo.toml" not in folder.files:
        return ""
    is_workspace = re.search(r"(?m)^\s*\[workspace[].]", folder.text("Cargo.toml"))
    return "cargo test --workspace" if is_workspace else "cargo test"


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    telling = re.compile(_TELLING)
    binary, running, listing = "", False, ""
    names: dict[str, str] = {}  # as cargo prints them, and as they are filed
    errors: list[str] = []
    explained = ""
    block: list[str] = []
    for line in lines:
        found = telling.match(line)
        if explained and not (found and (found["explained"] or found["listing"])):
            keep(block, line)  # a failed test's own output, whatever it looks like
            continue
        if not found:
            if errors and errors[-1].startswith("error") and re.match(r" *--> ", line):
                keep(errors, line)
            continue
        if explained:
            tally.explain(explained, *_panic("\n".join(block)))
            explained, block = "", []
        if found["binary"] or found["docs"]:
            binary = f"{found['binary']}::" if found["binary"] else ""
        elif found["start"]:
            tally.finished &= not running
            running, listing, names = True, "", {}
        elif found["test"] and running:
            test = re.sub(r" - (?:should panic|compile(?: fail)?)$", "", found["test"])
            names[test] = tally.add_another(binary + _steady(test), _OUTCOMES[found["outcome"]])
        elif found["listing"]:
            listing = found["listing"]
        elif found["explained"] and listing == "failures":
            test = found["explained"]
            explained = names.get(test) or tally.add_another(binary + _steady(test), "failed")
        elif found["totals"] and running:
            tally.close_run(totals_in(found["totals"]))
            running = False
        elif found["crate"]:
            place = re.search(r"--> (.+:\d+):\d+", "\n".join(errors))
            name = tally.add(found["crate"], "failed")
            tally.explain(name, place[1] if place else "", "\n".join(dict.fromkeys(errors)))
        elif found["error"]:
            keep(errors, line)
    tally.finished &= not running


def _steady(test: str) -> str:
    """A doc test's line changes with every edit above it."""
    return re.sub(r" ?\(line \d+\)", "", test)


def _panic(output: str) -> tuple[str, str]:
    output = re.split(r"(?m)^(?:stack backtrace:|note: run with `RUST_BACKTRACE)", output)[0]
    panic = re.search(r"(?m)^thread .* panicked at (.+:\d+):\d+:$", output)
    return (panic[1], output[panic.end() :]) if panic else ("", output)
