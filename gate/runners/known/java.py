"""What the JVM's build tools share: JUnit XML for each class, stack traces, and javac's errors."""

from __future__ import annotations

import re

from gate.runners.results.builder import MOST_DETAILED
from gate.runners.table import is_test_file
from gate.text import clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from gate.runners.folder import Folder
    from gate.runners.results.builder import Tally
    from gate.runners.results.junit import JunitCase

_FRAME = r"(?m)^\s+at (?:\S+/)?(?:([\w.]+)\.)?[\w$]+\.[^.(]+\(([\w$-]+\.\w+):(\d+)\)"
_FOREIGN = r"(?:javax?|jdk|sun|kotlinx?|junit|org\.(?:junit|testng|assertj|hamcrest|mockito))\b"
# Maven writes a place as `[3,5]`, and javac itself as `3: error:`.
_COMPILER_ERROR = (
    r"(?:\[ERROR\] )?(?P<file>[^\s\[].*?\.java):"
    r"(?:\[(?P<row>\d+),\d+\]|(?P<line>\d+): error:) (?P<message>.+)"
)
_MORE_OF_AN_ERROR = r"(?:\[ERROR\])? +(?:symbol|location|required|found|reason): "


def launcher(folder: Folder, program: str) -> str:
    """A project's wrapper pins the version that it is built with."""
    return f"./{program}w" if f"{program}w" in folder.files else program


def has_tests(paths: Iterable[str], runner: str) -> bool:
    return any(is_test_file(path, runner) for path in paths)


def reports_in(files: Mapping[str, bytes], prefix: str) -> dict[str, bytes]:
    return {name.removeprefix(prefix): files[name] for name in files if name.startswith(prefix)}


def read_classes(reports: Mapping[str, bytes], tally: Tally) -> None:
    from gate.runners.results.junit import read_junit

    for path in sorted(reports):
        read_junit(path, reports[path], tally, _add_case)


def name_of(owner: str, title: str) -> str:
    """`Class::method[case]`, without the parameters' types and values, which vary."""
    if numbered := re.match(r"\[\d+\]", title):  # Gradle names such a case without its method.
        return owner + numbered[0]
    title = re.sub(r"^([\w$]+)(?:\([\w\s,.$\[\]]*\)|\{[^{}]*\})(?=\[|$)", r"\1", title)
    title = re.sub(r"\(\)(?=\[|$)", "", title)  # Kotlin lets a method's name have spaces.
    title = re.sub(r"^([\w$]+\[\d+\])[ (].*", r"\1", title, flags=re.S)
    title = re.sub(r"(?<=\w)@[0-9a-f]{5,8}\b", "", title)  # an object's identity
    return f"{owner}::{title}" if title and title != owner else owner


def _add_case(case: JunitCase, tally: Tally) -> None:
    name = tally.add_another(name_of(case.owner, case.attributes.get("name", "")), case.outcome)
    if case.outcome == "failed":
        explain(tally, name, case.trace or case.message)


def explain(tally: Tally, name: str, trace: str) -> None:
    """Give a failure its first frame in the project, its exception and the root cause of that."""
    message = re.split(r"(?m)^\s+at \S", trace, maxsplit=1)[0].strip()
    causes = re.findall(r"(?m)^Caused by: .*", trace)[-1:]
    tally.explain(name, _place(trace, tally), "\n".join([clip(message, 1000), *causes]))


def _place(trace: str, tally: Tally) -> str:
    frames = [each for each in re.findall(_FRAME, trace) if not re.match(_FOREIGN, each[0])]
    for package, file, line in frames:
        if path := tally.path_ending(f"{package.replace('.', '/')}/{file}".lstrip("/")):
            return f"{path}:{line}"
    return next((f"{file}:{line}" for _, file, line in frames), "")


def read_compiler_errors(lines: Iterable[str], tally: Tally) -> None:
    """A file that does not compile is reported as one failing test."""
    pattern = re.compile(_COMPILER_ERROR)
    errors: dict[str, dict[str, list[str]]] = {}  # by file and by line; Maven prints each twice
    latest: list[str] = []
    for line in lines:
        found = pattern.match(line) if ".java:" in line else None
        if found and len(errors) < MOST_DETAILED:
            number, latest = found["row"] or found["line"], [found["message"]]
            errors.setdefault(found["file"], {}).setdefault(number, latest)
        elif len(latest) < 4 and re.match(_MORE_OF_AN_ERROR, line):
            latest.append(" ".join(line.removeprefix("[ERROR]").split()))
    for file, by_line in errors.items():
        messages = (f"line {number}: {'; '.join(words)}" for number, words in by_line.items())
        tally.explain(tally.add(file, "failed"), "", "\n".join(messages))
        tally.finished = False


def class_files(pattern: str) -> str:
    """A glob for the source of the classes that a build tool's own pattern names."""
    pattern = re.sub(r"\.(?:java|class|kt|\*)$", "", pattern.strip())
    if "/" not in pattern:
        pattern = pattern.replace(".", "/")
    glob = f"**/{pattern.removeprefix('**/')}"
    return glob if glob.endswith(("/", "**")) else f"{glob}.*"
