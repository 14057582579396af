"""A run's flags and positional arguments, spelled one way so that two runs can be compared."""

from __future__ import annotations

from gate.shell.options import parse_options
from gate.shell.programs.table import PACKAGE_MANAGERS, PROGRAMS, TASK_RUNNERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# The options that take a value, for programs that `PROGRAMS` does not describe.
_VALUED = {
    **TASK_RUNNERS,
    "cargo": "-p --package --manifest-path --config --features -F -j -Z",
    "docker": "-H --host --context --config -e --env --name -w -u --format",
    "gh": "-R --repo -b --body -t --title -F -X --method -H -B --base -q --jq",
    "go": "-C -run -tags -o -count -timeout",
    "helm": "-n --namespace --kube-context -f --values --set",
    "kubectl": "-n --namespace --context --kubeconfig -l --selector -o --output -c",
    "npm": "--prefix -w --workspace --registry --tag -C",
    "pip": "-r --requirement -c -e -i --index-url -t --target",
    "pnpm": "-C --dir -F --filter",
    "pytest": "-k -m -p -c -o -n -W -r --deselect --ignore --rootdir --tb --maxfail",
    "yarn": "--cwd",
}
_ONE_DASH = ("find", "go", "java", "terraform", "tofu", "xcodebuild")  # `-name` is one option


def _is_cmdlet(name: str) -> bool:
    return name[:1].isupper() and "-" in name


def _plain_name(program: str) -> str:
    name = program.rpartition("/")[2]
    if _is_cmdlet(name):
        return name.lower()
    bare = name.rstrip("0123456789.")
    return bare if bare in ("python", "pip") else name


class Arguments:
    """A program's arguments in a standard form.

    `python3 -m pytest` becomes `pytest`, `sh x.sh` becomes `x.sh`, and `npm run test` becomes
    `npm test`.
    """

    def __init__(self, program: str, args: Sequence[str]) -> None:
        self.program = self.starter = _plain_name(program)
        self.global_flags: list[tuple[str, str | None]] = []
        if self.program == "python" and "-m" in args[:-1]:
            at = args.index("-m")
            if not parse_options(args[:at], "-W -X").operands:
                self.program, args = args[at + 1], args[at + 2 :]
        if self.program in ("sh", "bash") and args and not args[0].startswith("-"):
            self.program, args = _plain_name(args[0]), args[1:]
        if self.program == "git":
            from gate.shell.programs.git_options import parse_git

            leading, subcommand, options = parse_git(args)
            self.global_flags = leading.given
            if subcommand:
                options.operands.insert(0, subcommand)
            options.maybe_values = set()
        else:
            row = PROGRAMS.get(self.program)
            valued = row.all_valued if row else ""
            bundles = self.program not in _ONE_DASH and not _is_cmdlet(program)
            options = parse_options(args, _VALUED.get(self.program, valued), bundles=bundles)
        self.flags = options.given
        self.possible_flags = self.flags.copy()
        if self.program not in ("git", *PROGRAMS, *_VALUED):
            self.possible_flags += _other_readings(args)
        self.words, self._maybe_values = options.operands, options.maybe_values
        names_script = len(self.words) > 1 and self.words[0] in ("run", "run-script")
        if names_script and self.program in (*PACKAGE_MANAGERS, "mise", "pdm"):
            self.words, self._maybe_values = self.words[1:], set()

    @staticmethod
    def may_be(program: str, other: str) -> bool:
        """Whether two programs could be the same. It is cheap, as it parses no arguments."""
        names = {_plain_name(program), _plain_name(other)}
        return len(names) == 1 or not names.isdisjoint(("python", "sh", "bash"))

    def after(self, subcommands: Sequence[str]) -> list[str] | None:
        """The positional arguments after these, or None if it does not begin with them."""
        at = 0
        for subcommand in subcommands:
            # The word after an option that no table knows may be its value.
            while at in self._maybe_values and not _same(self.words[at], subcommand):
                at += 1
            if at >= len(self.words) or not _same(self.words[at], subcommand):
                return None
            at += 1
        return self.words[at:]


def _other_readings(args: Sequence[str]) -> list[tuple[str, str | None]]:
    """Return other ways to read the options of a program that gate has no table for.

    `-name` may be one option instead of four, and the word after an option may be its value.
    """
    flags: list[tuple[str, str | None]] = []
    for word, after in zip(args, [*args[1:], "-"], strict=False):
        if word == "--":
            break
        if not word.startswith("-"):
            continue
        name, equals, value = word.partition("=")
        if equals:
            flags.append((name, value))
        elif after.startswith("-"):
            flags.append((name, None))
        else:
            flags.append((name, after))
    return flags


def _same(word: str, other: str) -> bool:
    return word.removeprefix("./").rstrip("/") == other.removeprefix("./").rstrip("/")
