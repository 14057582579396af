"""Programs that copy, move or link their sources to a target."""

from __future__ import annotations

from gate.shell.analysis import UNKNOWN, all_known
from gate.shell.files import CHANGES, join
from gate.shell.limits import MAX_LISTED
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shell.options import Options
    from gate.shell.programs.effects import Invocation

_VALUED = "-t --target-directory -S --suffix"
_RSYNC_FILTERS = "--exclude --include --exclude-from --include-from --files-from --filter -f"


def cp(call: Invocation) -> None:
    options = parse_options(call.args, _VALUED)
    deep = options.has("-r -R -a --recursive --archive")
    for source, target in _pairs(call, options):
        call.read(source, deep=deep)
        _put(call, source, target, deep=deep, spares=options.has("-n --no-clobber"))


def mv(call: Invocation) -> None:
    options = parse_options(call.args, _VALUED)
    spares = options.has("-n --no-clobber")
    for source, target in _pairs(call, options):
        if not (spares and all_known([target]) and call.files.kind(target)):
            call.read(source)
            _put(call, source, target, deep=True)
            call.write(source, "delete", deep=True)


def ln(call: Invocation) -> None:
    options = parse_options(call.args, _VALUED)
    if len(options.operands) == 1 and not options.has("-t --target-directory"):
        options.operands.append(".")
    for _, target in _pairs(call, options):
        _put(call, UNKNOWN, target, spares=not options.has("-f --force"))


def install(call: Invocation) -> None:
    options = parse_options(call.args, f"{_VALUED} -m --mode -o --owner -g --group")
    for source, target in _pairs(call, options):
        if not options.has("-d --directory"):
            call.read(source)
            _put(call, source, target)


def scp(call: Invocation) -> None:
    options = parse_options(call.args, "-c -F -i -J -l -o -P -S")
    options.operands = _local(options.operands)
    for source, target in _pairs(call, options):
        call.read(source, deep=options.has("-r"))
        _put(call, source, target, deep=options.has("-r"))


def rsync(call: Invocation) -> None:
    options = parse_options(call.args, f"{_RSYNC_FILTERS} -e --rsh -B -T --chmod --port")
    call.files.may(CHANGES)
    if options.has(f"-n --dry-run --list-only {_RSYNC_FILTERS}"):
        return
    deep = options.has("-r -a --recursive --archive")
    # A source that ends in `/` stands for its content.
    words = _local(options.operands)
    sources = [f"{word}." if word.endswith("/") else word for word in words[:-1]]
    options.operands = sources + words[-1:]
    pairs = _pairs(call, options, always_into=deep and _any_folder(call, words[:-1]))
    for source, target in pairs:
        call.read(source, deep=deep)
        _put(call, source, target, deep=deep, spares=options.has("--ignore-existing"))
        if deep and any(name.startswith("--delete") for name, _ in options.given):
            _prune(call, source, target)
        if options.has("--remove-source-files"):
            call.write(source, "delete", deep=deep)


def _local(words: list[str]) -> list[str]:
    return [word if all_known([word]) and not _is_remote(word) else UNKNOWN for word in words]


def _is_remote(word: str) -> bool:
    """Whether it is like `host:path`. A colon after one letter marks a drive."""
    top = word.partition("/")[0]
    return ":" in top[2:]


def _any_folder(call: Invocation, words: list[str]) -> bool:
    return any(call.files.kind(path) == "folder" for path in map(call.locate, words) if path)


def _pairs(
    call: Invocation, options: Options, *, always_into: bool = False
) -> list[tuple[str, str]]:
    """Each source, with the absolute path that it would get."""
    call.files.may(CHANGES)
    folders = options.values("-t --target-directory")
    words = options.operands + folders[-1:]
    if len(words) < 2:
        return []
    *sources, last = words
    path = call.locate(last)
    if path is None:
        return [(source, UNKNOWN) for source in sources]
    is_into = always_into or folders or call.files.kind(path) == "folder"
    if not call.files.kind(path) and not _any_folder(call, sources):
        is_into = is_into or last.endswith("/") or (len(sources) > 1 and all_known(sources))
    if options.has("-T --no-target-directory") or not is_into:
        return [(source, path) for source in sources]
    pairs = []
    for source in sources:
        name = source if options.has("--parents") else source.rstrip("/").rpartition("/")[2]
        target = call.locate(join(path, name)) if all_known([source]) else None
        pairs.append((source, target or UNKNOWN))
    return pairs


def _put(
    call: Invocation, source: str, target: str, *, deep: bool = False, spares: bool = False
) -> None:
    """Writes the target, or each path below it that a folder's files would get."""
    files = call.files
    if not all_known([target]):
        return
    pending = [(call.locate(source), target)]
    while pending and files.budget.listed < MAX_LISTED and files.budget.is_ample():
        origin, path = pending.pop()
        if origin == path:
            continue
        if origin and files.kind(origin) == "folder":
            if deep and origin != target:
                pending += [(join(origin, name), join(path, name)) for name in files.names(origin)]
                files.note(path, "folder")
        elif not (spares and files.kind(path)):
            call.write(path, "replace")


def _prune(call: Invocation, source: str, target: str) -> None:
    """What `rsync --delete` removes: whatever the source lacks."""
    files, origin = call.files, call.locate(source)
    if not (origin and files.kind(origin) and all_known([target])):
        return
    pending = [(origin, target)]
    while pending and files.budget.listed < MAX_LISTED and files.budget.is_ample():
        origin, folder = pending.pop()
        for name in files.names(folder):
            if files.kind(join(origin, name)):
                pending.append((join(origin, name), join(folder, name)))
            else:
                call.write(join(folder, name), "delete", deep=True)
