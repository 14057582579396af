"""Lists the commands that a project's CI and its tasks offer as checks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gate.runners.jobs import TESTS
from gate.runners.scripts.ci_steps import CiStep
from gate.settings.files import FileTree
from gate.setup.own_checks.lines import Line, lines_of
from gate.setup.own_checks.offers import CheckOffer
from gate.setup.packages import Package

# The names of a task that runs the suite, with the likeliest first.
_TASK_NAMES = (
    "test", "tests", "test:ci", "test-ci", "ci:test", "ci-test", "test:run", "test:once",
    "test:test", "run-tests", "test:unit", "test-unit", "unit-test", "unit-tests", "unit",
    "test:all", "test-all", "spec", "check",
)  # fmt: skip
# The task runners that serve any language, as they are typed, with the likeliest first.
_LAUNCHERS = ("just", "mise run", "task", "make")
# With these, tox and dotnet rely on an earlier step of CI's. Without them, they build too.
_PREPARED_BY_CI = (
    r" --skip-(?:pkg|env)-install\b| --installpkg[ =](?:`.*?`|\$\(.*?\)|[^\s$`]+(?!\S))"
    r"| --no-(?:build|restore)(?!\S)"
)
# These measure, or search without end. They are no verdict on a change.
_NO_VERDICT = r"(?i)bench|codspeed|fuzz|mutation|mutants|\bmiri\b|sanitizer|downstream"
# Variables that only suit CI's log, caches and installers. Those that change a compiler's flags for
# no more than warnings would make it build everything again beside the developer's own builds.
_FOR_CI_ONLY = (
    r"(?i)\w*(?:COLOU?RS?|CACHE\w*|_VERSION|PROXY|BACKTRACE|UNBUFFERED)=.*|TERM=.*|GO111MODULE=.*"
    r"|(?:PIP|UV|POETRY|CARGO|GIT|GITHUB|DOCKER|DEBIAN|HOMEBREW|NPM_CONFIG)_\w+=.*|\w*PATH=.*\$PATH.*"
    r"|RUST\w*FLAGS=(?:-D|--deny) ?warnings|\w+=[/~].*"
)


def from_ci(steps: list[CiStep], files: FileTree) -> Iterator[CheckOffer]:
    """Those of the usual jobs come first."""
    deployed = set()
    earlier: dict[str, list[Line]] = {}  # the commands of each job so far
    for step in sorted(steps, key=lambda step: step.is_special):
        for line in lines_of(Line(step.text, step.folder, step.env)):
            env = {name: value for name, value in line.env.items() if _is_kept(name, value, line)}
            source = f"job {step.job} in {step.path}"
            command = re.sub(_PREPARED_BY_CI, "", line.command)
            offer = CheckOffer(
                Line(command, line.folder, env), files, source, step.needs, step.is_special
            )
            offer = _after_its_build(offer, earlier.setdefault(source, []))
            earlier[source].append(line)
            if step.has_matrix:
                offer = offer.with_one_python()
            # Tests within a deployment, or after it, may be aimed at what was deployed.
            if _deploys(offer):
                deployed.add(source)
            elif offer.kind == TESTS and source in deployed and not step.needs:
                continue
            elif offer.kind and not _is_no_verdict(step.job, offer):
                yield offer


def _after_its_build(offer: CheckOffer, earlier: list[Line]) -> CheckOffer:
    """A runner that builds nothing itself takes along the job's steps that do."""
    builders = offer.lacking_builders
    steps = [each for each in earlier if each.command.partition(" ")[0] in builders]
    if not steps or any(each.folder != offer.line.folder for each in steps):
        return offer
    command = " && ".join(each.command for each in (*steps, offer.line))
    return replace(offer, line=replace(offer.line, command=command))


def _deploys(offer: CheckOffer) -> bool:
    if not re.search(r"(?<!--)deploy|\b(?:publish|(?<!-)release)\b", offer.line.command):
        return False
    # A runner may be given a file of such a name, and `echo` such a word.
    return not all(map(offer.job_of, offer.route.steps))


def _is_no_verdict(job: str, offer: CheckOffer) -> bool:
    # A command that leaves the benchmarks out names them too.
    opt_outs = r"--(?:ignore|exclude|skip|deselect)\S*[ =]\S+|not \w+|--benchmark-(?:skip|disable)"
    command = re.sub(opt_outs, "", offer.line.command) if offer.kind == TESTS else ""
    return bool(re.search(_NO_VERDICT, f"{job} {command}"))


def _is_kept(name: str, value: str, line: Line) -> bool:
    """A policy can hold a variable only as plain text."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) or "$" in value:
        return False
    is_used = re.search(rf"\$\{{?{name}\b", line.command)
    return bool(is_used) or not re.fullmatch(_FOR_CI_ONLY, f"{name}={value}")


def from_tasks(package: Package, files: FileTree) -> Iterator[CheckOffer]:
    """Each way to start a task of the usual names, if the package's tests are behind it."""
    launchers = (*_LAUNCHERS, *package.ecosystem.task_runners())
    own = [*_with_names(launchers), *package.ecosystem.environments()]
    lines = [Line(command, package.path) for command in own]
    # In a monorepo, a task at the root may run this package's tests.
    lines += [Line(command) for command in _with_names(_LAUNCHERS) if package.path]
    for line in lines:
        offer = CheckOffer(line, files)
        if offer.route.scripts and offer.serves(package):
            yield offer


def _with_names(launchers: Sequence[str]) -> Iterator[str]:
    for name in _TASK_NAMES:
        yield from (shortened(f"{launcher} {name}") for launcher in launchers)


def shortened(command: str) -> str:
    return re.sub(r"^(npm|pnpm|yarn) run test$", r"\1 test", command)
