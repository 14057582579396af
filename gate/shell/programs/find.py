"""`find`. Only tests of name and type are followed: with any other, its matches are unknown."""

from __future__ import annotations

from gate.shell.analysis import UNKNOWN, Found, all_known
from gate.shell.files import CHANGES, join
from gate.shell.programs.unwrap import fill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.programs.effects import Invocation

_NO_TEST = ("-print", "-print0", "-depth", "-xdev", "-a", "-and", "(", ")", "-delete")


def find(call: Invocation) -> str:
    args = [arg for arg in call.args if arg not in ("-H", "-L", "-P")]
    count = next((at for at, arg in enumerate(args) if arg.startswith(("-", "(", "!"))), len(args))
    tests: list[str] = []
    commands: list[tuple[str, list[str], list[str]]] = []  # with the tests that come before it
    words = iter(args[count:])
    for word in words:
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            command = []
            while (arg := next(words, ";")) not in (";", "+"):
                command.append(arg)
            commands.append((word, command, tests[:100]))
            tests.append(word)  # its status is a test for what follows
        elif word == "-delete":
            commands.append((word, [], tests[:100]))
        elif word.startswith(("-fprint", "-fls")):
            call.write(next(words, UNKNOWN), "replace")
        else:
            tests.append(word)
    roots = args[:count] or ["."]
    if not all_known(args[count:]):
        call.files.may(CHANGES)
    for action, command, before in commands:
        call.walk.budget.step()
        scope = call.walk.fork(call.scope)
        if action.endswith("dir"):
            scope.cwd = None
        context = call.context.aside().but(wrappers=(*call.context.wrappers, "find"))
        for match in _matches(call, roots, before)[:200]:
            if action == "-delete":
                call.write(match, "delete")
            elif command:
                call.walk.launch(fill(command, "{}", match), call.env, scope, context)
        if action == "-delete":
            call.files.may(CHANGES)
    matches = _matches(call, roots, tests[:100])
    if commands or not matches:
        return UNKNOWN
    if not all_known(matches):
        return matches[0] if len(matches) == 1 else UNKNOWN
    separator = "\0" if "-print0" in tests else "\n"
    return separator.join(matches)


def _matches(call: Invocation, roots: list[str], tests: list[str]) -> list[str]:
    call.walk.budget.expand(50 * len(roots))
    paths = [path for path in map(call.locate, roots) if path]
    given: dict[str, list[str]] = {"-name": [], "-type": [], "-maxdepth": [], "-mindepth": []}
    words = iter(tests)
    alternatives = tests.count("-o") + tests.count("-or")
    for word in words:
        if word in given:
            given[word].append(next(words, UNKNOWN))
        elif word not in (*_NO_TEST, "-o", "-or"):
            return [UNKNOWN]
    names, depth = given["-name"], given["-maxdepth"]
    if (
        not all_known(tests)
        or len(paths) < len(roots)
        or max(len(names), 1) != alternatives + 1
        or (alternatives and "(" not in tests)
        or given["-type"] not in ([], ["f"])
        or given["-mindepth"] not in ([], ["1"])
        or depth not in ([], ["1"])
    ):
        return [UNKNOWN]
    if depth or any(call.files.kind(path) == "file" for path in paths):
        return _listed(call, paths, names, looks_inside=bool(depth)) or [UNKNOWN]
    found = Found("{}")
    found.roots, found.names = tuple(paths), tuple(names)
    return [found]


def _listed(
    call: Invocation, paths: list[str], globs: list[str], *, looks_inside: bool
) -> list[str]:
    """The matches of a search that is shallow enough to name each."""
    from fnmatch import fnmatchcase

    files = call.files
    candidates = [path for path in paths if files.kind(path) == "file"]
    if looks_inside:
        candidates += [join(path, name) for path in paths for name in files.names(path)]
    call.walk.budget.expand(10 * len(candidates) * len(globs) + 50 * sum(map(len, globs)))
    matches = []
    for path in candidates:
        name = path.rpartition("/")[2]
        if files.kind(path) == "file" and any(fnmatchcase(name, glob) for glob in globs or ["*"]):
            matches.append(path)
    return matches
