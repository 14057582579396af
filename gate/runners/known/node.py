"""Node's own runner, `node --test`."""

from __future__ import annotations

from gate.runners.folder import tests_mention
from gate.runners.known.javascript import settings as settings
from gate.runners.results.builder import Tally
from gate.runners.results.node_output import read_node
from gate.runners.vocabulary import Vocabulary
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gate.runners.folder import Folder
    from gate.runners.plan import Plan

GREEN = r"^[#\u2139] pass [1-9]\d*\n[#\u2139] fail 0$"
RED = r"^[#\u2139] (?:fail|cancelled) [1-9]|^\u2716 failing tests:|^not ok \d+ (?!.*# TODO)"
# A file that is listed as a test declared none, perhaps because its process ended at an import.
PARTIAL = r"test name does not match|^(?:ok \d+ -|\u2714) \S+\.[cm]?[jt]s(?: \(.*)?$"
LANDMARK = r"[#\u2139] pass \d+$"

OPTIONS = Vocabulary(
    valued="--test-reporter --test-reporter-destination --test-concurrency --test-timeout --loader",
    shown="--test-reporter*",
    harmless="--test --test-concurrency --experimental-test-coverage --test-coverage-include "
    "--test-coverage-exclude --enable-source-maps --no-warnings",
    filters="--test-name-pattern",
    drops="--test-skip-pattern",
    narrows="--test-only --test-update-snapshots --version --help",
    preloads="-r --require --import --test-global-setup",
)


def matches(args: Sequence[str]) -> bool:
    """Its results are read from its output, so they must be there in a form that gate knows."""
    options = parse_options(args, OPTIONS.valued)
    reporters = options.values("--test-reporter") or ["tap"]
    places = options.values("--test-reporter-destination") or ["stdout"]
    shown = [name for name, to in zip(reporters, places, strict=False) if to.startswith("std")]
    return options.has("--test") and shown in (["tap"], ["spec"])


def instrument(plan: Plan) -> Plan:
    return plan.with_node_probe("gate_node_hook.cjs")


def read_report(lines: Iterable[str], files: Mapping[str, bytes], tally: Tally) -> None:
    read_node(lines, tally, files.get("node.exited", b""))


def default_command(folder: Folder) -> str:
    return "node --test" if tests_mention(folder, "node", "node:test") else ""
