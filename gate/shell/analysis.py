"""What gate knows about a command line. Paths are absolute and use `/`; `..` may remain."""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal, Protocol

    class Disk(Protocol):
        """The facts about files that globs and `cp x folder` depend on."""

        def kind(self, path: str) -> Literal["file", "folder"] | None: ...
        def names(self, folder: str) -> list[str]: ...


class Unknown(str):
    """A word with an expansion of unknown value, as it is written. A plain `str` is known."""


class Found(Unknown):
    """Stands for each file that a `find` would list."""

    roots: tuple[str, ...]
    names: tuple[str, ...]


def all_known(words: Iterable[str]) -> bool:
    return not any(isinstance(word, Unknown) for word in words)


def piece_of(word: str, piece: str) -> str:
    """`piece` was cut from `word`, and is known only if that is."""
    return Unknown(piece) if isinstance(word, Unknown) else piece


UNKNOWN: str = Unknown("?")


class Run(Record):
    """One program, with wrappers such as `env`, `sudo` and `uv run` taken off."""

    program: str  # without its folder
    args: tuple[str, ...]  # unquoted; a word that cannot be known keeps its source text
    env: tuple[str, ...] = ()  # NAME=VALUE, as set for it within this command line
    cwd: str | None = None  # None if it cannot be known
    wrappers: tuple[str, ...] = ()  # the wrappers' programs, outermost first
    # The whole command line exits 0 only if this ran and exited 0.
    decides_status: bool = False
    # Something that may change a project's file runs after it.
    writes_follow: bool = False
    # "maybe" if a branch or an earlier `exit` can keep it from running. "fallback" if it is the
    # last alternative of an `||` on which the exit status depends.
    condition: str = ""
    path: str = ""  # the program as it was written, if that is a path such as `./script`
    # What surely keeps its failure from failing the line, such as "|| true". With neither this nor
    # `decides_status`, gate cannot tell.
    excuse: str = ""


class Write(Record):
    """A clear change to content."""

    path: str
    # "revert" is git putting back a stored version, which may be what the file holds already.
    kind: Literal["replace", "append", "edit", "delete", "revert"]
    below: bool = False  # `path` is a folder, and the files below it are meant
    names: tuple[str, ...] = ()  # with `below`: only files whose name matches one of these globs


class Read(Record):
    """A file whose content would be shown or copied."""

    path: str
    below: bool = False
    names: tuple[str, ...] = ()
    skips: tuple[str, ...] = ()  # with `below`: globs for the names of files and folders left out
    skips_ignored: bool = False  # with `below`: leaves out what git ignores, as ripgrep does
    patterns: tuple[str, ...] = ()  # with `below`: only lines that match one of these are shown
    # The position of a run of git that shows the file only if the repository has a version of it.
    git_run: int | None = None


class Analysis(Record):
    runs: tuple[Run, ...] = ()
    writes: tuple[Write, ...] = ()
    reads: tuple[Read, ...] = ()
    folders: tuple[str, ...] = ()  # every folder that it changes into, or makes a worktree in
    # Every part is understood, and none can change a file.
    read_only: bool = False
    # It leaves something running: `&`, `nohup`, `setsid`, `at`.
    detaches: bool = False
    has_unparsed: bool = False
    # Why it was not analysed, if it is past a limit.
    refusal: str = ""
