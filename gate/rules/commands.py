"""`commands` rules, matched on the parsed command and never on its text."""

from __future__ import annotations

from gate.rules.table import question, say
from gate.shell.programs.arguments import Arguments
from gate.shell.programs.table import WRAPPERS
from gate.text import listing, one_line
from gate.verdict import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from gate.event import Call
    from gate.policy.schema import CommandRule, Policy
    from gate.rules.facts import CallFacts
    from gate.shell.analysis import Run

_REHEARSING = ("--help", "--version", "--dry-run", "--collect-only", "--co")
_DRY_WITH_N = ("make", "just", "task", "mise")


def matches(rule: CommandRule, run: Run) -> bool:
    return "" in _misses(rule, run)


def on_call(policy: Policy, call: Call, facts: CallFacts) -> list[Finding]:
    findings = []
    discarding: list[Run] = []  # one question is enough for a command that loses work
    for rule in policy.commands.values():
        for run in facts.runs:
            if not matches(rule, run):
                continue
            lost = facts.lost_work(run, rule.discards) if rule.discards else None
            if lost == [] or (lost is None and rule.discards == "users-work"):
                continue
            if rule.discards and rule.action == "ask":
                if run in discarding:
                    continue
                discarding.append(run)
            command = one_line(" ".join((run.program, *run.args)))
            loss = f" It would lose {listing(lost)}." if lost else ""
            reason = say(policy, "command", rule, rule.action, command=command) + loss
            asked = question(policy, "command", rule, command=command) + loss
            finding = Finding("commands", rule.name, rule.action, reason, command, question=asked)
            findings.append(finding)
            break
    return findings


def why_not(rule: CommandRule, run: Run) -> str:
    """Say why the rule spares a run of its own program and subcommand, or else return ""."""
    misses = _misses(rule, run)
    if "" in misses:
        return "it would discard nothing that the rule keeps" if rule.discards else ""
    return next(iter(misses), "")


def explain(
    policy: Policy, call: Call, runs: Sequence[Run], paths: Mapping[str, bool]
) -> Iterator[tuple[CommandRule, str]]:
    for run in runs:
        for rule in policy.commands.values():
            if why := why_not(rule, run):
                yield rule, why


def invokes(spec: str, run: Run) -> bool:
    """Whether `run` is the command `spec`, perhaps with other wrappers or more arguments."""
    from gate.shell.analyse import NO_DISK, analyse

    runs = analyse(spec, "/", NO_DISK).runs
    if not runs:
        return False
    wanted, given = Arguments(runs[-1].program, runs[-1].args), Arguments(run.program, run.args)
    flags = given.flags + given.global_flags
    rehearsing = (*_REHEARSING, "-n") if given.program in _DRY_WITH_N else _REHEARSING
    return (
        wanted.program == given.program
        and given.after(wanted.words) is not None
        and all(flag in flags for flag in wanted.flags + wanted.global_flags)
        and not any(flag[0] in rehearsing and flag not in wanted.flags for flag in flags)
    )


def _misses(rule: CommandRule, run: Run) -> list[str]:
    """For each of the rule's commands that names this run, what keeps it from matching."""
    misses = []
    for match in rule.match:
        program, *rest = _unwrapped(match.split(), run) or [run.program]
        if not Arguments.may_be(program, run.program):
            continue
        wanted, given = Arguments(program, rest), Arguments(run.program, run.args)
        args = given.after(wanted.words)
        is_same = wanted.program == given.program or (not rest and wanted.program == given.starter)
        if is_same and args is not None and set(wanted.flags) <= set(given.flags):
            misses.append(_miss(rule, run, given, args, bool(rest)))
    return misses


def _unwrapped(words: list[str], run: Run) -> list[str]:
    """A `match` such as `sudo rm`, without the wrappers that the run has too."""
    while words and words[0] in run.wrappers:
        if " ".join(words[:2]) in WRAPPERS:
            words = words[2:]
        elif words[0] in WRAPPERS or len(words) == 1:
            words = words[1:]
        else:
            break
    return words


def _miss(
    rule: CommandRule, run: Run, given: Arguments, args: list[str], has_subcommand: bool
) -> str:
    # git's settings ignore case.
    folds = given.program == "git"

    def has(flag: str) -> bool:
        name, equals, glob = flag.partition("=")
        # `git -C dir switch` is not `git switch -C`.
        flags = given.possible_flags
        if equals or not has_subcommand:
            flags = flags + given.global_flags
        values = [value for spelled, value in flags if spelled == name]
        if not equals:
            return bool(values)
        return any(value is not None and _fits(value, glob, folds) for value in values)

    if rule.flags and not any(map(has, rule.flags)):
        return f"it has none of the flags {', '.join(rule.flags)}"
    folds_args = folds and given.words[:1] == ["config"]
    if rule.args and not any(_any_fits(args, glob, folds_args) for glob in rule.args):
        return f"no argument matches {', '.join(rule.args)}"
    if rule.env and not any(_fits(pair, glob, folds) for pair in run.env for glob in rule.env):
        return f"it sets none of {', '.join(rule.env)}"
    return next((f"{flag} excuses it" for flag in rule.unless if has(flag)), "")


def _any_fits(args: list[str], glob: str, folds: bool) -> bool:
    """A glob of several words may also match that many arguments in a row."""
    count = glob.count(" ") + 1
    texts = args.copy()
    if count > 1:
        texts += [" ".join(args[at : at + count]) for at in range(len(args) - count + 1)]
    return any(_fits(text, glob, folds) for text in texts)


def _fits(text: str, glob: str, folds: bool) -> bool:
    if folds:
        text, glob = text.lower(), glob.lower()
    # Most texts are ruled out by the glob's literal pieces, before a pattern is compiled.
    if "[" not in glob and not all(piece in text for piece in glob.replace("?", "*").split("*")):
        return False
    from fnmatch import fnmatchcase

    return fnmatchcase(text, glob)
