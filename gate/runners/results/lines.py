"""Reads what the recorders of lines leave: a file `lines/LANGUAGE.ID.txt` for each process.

Each line is a word and its values. A FILE is its place among the watched files of the language, a
LINE is the first of a statement, and a TEXT is `x` and then its bytes in hexadecimal.

    loaded FILE LINE...    the file was loaded, and these statements can be seen to run
    ran FILE LINE...       these statements ran
    unseen FILE            the file may have run in a way that the recorder cannot follow
    script TEXT            a script with no source map ran, which may be a build of some file
    start 0|1 TEXT...      a program started: with the recorder or not, then PATH, folder and words
    input TEXT             what the program before was given to read
    lost, found            a record is whole only if each `lost` has its `found`
"""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from gate.untested import WatchedFile

_UNSEEN = "it is loaded in a way that gate cannot follow"


class StartedProgram(Record):
    words: tuple[str, ...]
    folder: str = ""
    search_path: str = ""
    has_probe: bool = False
    input: str = ""


class Recording(Record):
    """What one run showed of the files of one language."""

    visible: dict[str, set[int]] = {}  # for each loaded file, the statements that can be seen
    ran: dict[str, set[int]] = {}
    unseen: dict[str, str] = {}  # why a file may have run without a record
    scripts: list[str] = []
    starts: list[StartedProgram] = []
    is_whole: bool = True
    runs: int | None = None  # how many runs were recorded, if the runner's own probe cannot tell

    def note(self, path: str, lines: Iterable[int], *, has_run: bool) -> None:
        listed = set(lines)
        self.visible.setdefault(path, set()).update(listed)
        if has_run:
            self.ran.setdefault(path, set()).update(listed)


def read_probes(left: Mapping[str, bytes], watched: Sequence[WatchedFile]) -> Recording:
    found, open_records = Recording(), 0
    for line in (
        line for name in left if name.endswith(".txt") for line in left[name].splitlines()
    ):
        word, *values = line.decode(errors="replace").split() or [""]
        open_records += (word == "lost") - (word == "found")
        try:
            _take(found, word, values, watched)
        except (ValueError, LookupError):  # A killed process leaves half a line.
            found.is_whole = False
    found.is_whole &= open_records <= 0
    return found


def _take(found: Recording, word: str, values: list[str], watched: Sequence[WatchedFile]) -> None:
    if word in ("loaded", "ran"):
        number, *lines = map(int, values)
        found.note(watched[number].path, lines, has_run=word == "ran")
    elif word == "unseen":
        found.unseen[watched[int(values[0])].path] = _UNSEEN
    elif word == "script":
        found.scripts.append(_text(values[0]))
    elif word == "start":
        search_path, folder, *words = map(_text, values[1:])
        found.starts.append(StartedProgram(tuple(words), folder, search_path, values[0] == "1"))
    elif word == "input":
        found.starts[-1].input = _text(values[0])


def _text(value: str) -> str:
    return bytes.fromhex(value[1:]).decode(errors="replace")
