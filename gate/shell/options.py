"""Splits arguments into options and operands, as getopt does."""

from __future__ import annotations

from gate.shell.analysis import piece_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Options:
    """Wherever a method takes `names`, they are separated by spaces."""

    def __init__(self) -> None:
        self.given: list[tuple[str, str | None]] = []
        self.operands: list[str] = []
        self.before_dashes: int | None = None  # how many operands stand before `--`
        self.maybe_values: set[int] = set()  # operands that directly follow an option

    def has(self, names: str) -> bool:
        wanted = names.split()
        return any(name in wanted for name, _ in self.given)

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.given if name in wanted and value is not None]


def parse_options(
    args: Sequence[str],
    valued: str = "",
    *,
    longs: Sequence[str] = (),
    stops: bool = False,
    bundles: bool = True,
) -> Options:
    """`valued` lists the options that take a value: `-i?` only an attached one, `--arg:2` two.

    `longs` may be abbreviated. With `stops`, the first operand ends the options.
    """
    takes = valued.split()
    options = Options()
    at, follows_flag = 0, False
    while at < len(args):
        word = args[at]
        at += 1
        if word == "--":
            options.before_dashes = len(options.operands)
            options.operands += args[at:]
            break
        if word == "-" or not word.startswith("-"):
            if follows_flag:
                options.maybe_values.add(len(options.operands))
            options.operands.append(word)
            if stops:
                options.operands += args[at:]
                break
            follows_flag = False
            continue
        name, equals, attached = word.partition("=")
        if word.startswith("--") or not bundles or (len(name) > 2 and name in takes):
            value = piece_of(word, attached) if equals else None
            name = _spelled_out(name, longs)
        else:
            name, value = _unbundle(word, takes, options)
        if value is None and (count := _count_of_values(name, takes)):
            value = args[at] if at < len(args) else None
            at += count
        options.given.append((name, value))
        follows_flag = value is None
    return options


def _spelled_out(name: str, longs: Sequence[str]) -> str:
    if name in longs:
        return name
    candidates = [long for long in longs if long.startswith(name)]
    return candidates[0] if len(candidates) == 1 else name


def _count_of_values(name: str, takes: list[str]) -> int:
    if f"{name}:2" in takes:
        return 2
    return 1 if name in takes else 0


def _unbundle(word: str, takes: list[str], options: Options) -> tuple[str, str | None]:
    """Records all but the last option of a word such as `-rfo`, and returns that one."""
    letters = word[1:-1]
    for at, letter in enumerate(letters[:50], 2):
        if f"-{letter}" in takes or f"-{letter}?" in takes:
            return f"-{letter}", piece_of(word, word[at:])
        options.given.append((f"-{letter}", None))
    return f"-{word[-1]}", None
