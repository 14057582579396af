"""What programs do to the files that they are given, and which run others. Each is one row."""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from gate.shell.files import Change


class Program(Record):
    """Lists of options are separated by spaces."""

    does: Literal["show", "nothing"] | Change  # to each operand
    valued: str = ""  # options that take a value, as in `parse_options`; those below are added
    script: str | None = None  # the first operand is no file, unless one of these is given
    edits: str = ""  # options that make it edit its operands
    quiet: str = ""  # options with which it shows no content and changes nothing
    deep: str = ""  # options that make it go into folders; "*" if it always does
    output: str = ""  # options whose value is a file that it replaces
    second_is_output: bool = False
    searches: bool = False  # its scripts are patterns, and it shows only files that match one
    risky: str = ""  # options with which it may change anything; "*" if it always may

    @property
    def all_valued(self) -> str:
        return f"{self.valued} {self.script or ''} {self.output}"


_GREP = Program(
    "show",
    "-A -B -C -m -d -D --after-context --before-context --context --max-count --include "
    "--exclude --exclude-dir --exclude-from --directories --label --binary-files",
    script="-e -f --regexp --file",
    quiet="-q -c -l -L --quiet --silent --count --files-with-matches --files-without-match",
    deep="-r -R --recursive --dereference-recursive",
    searches=True,
)
_SED = Program(
    "show", "-i? -I? -l --line-length", "-e -f --expression --file", "-i -I --in-place", risky="-f"
)
_AWK = Program("show", "-F -v -i --include --field-separator --assign", "-f --file", risky="-f -i")
_PERL = Program("show", "-i? -I -M? -m? -F? -x? -C?", "-e -E", "-i", risky="*")
_HEAD = Program("show", "-n -c -s --lines --bytes --pid --sleep-interval")
_SHOW = Program("show")

PROGRAMS = {
    "ag": Program(
        "show",
        "-A -B -C -G -m --ignore --depth",
        "",
        quiet="-l -L -c -g",
        searches=True,
        risky="--pager",
    ),
    "awk": _AWK,
    "base64": Program("show", "-w --wrap -b", output="-o --output"),
    "bat": Program("show", "-l --language -r --line-range --style --theme", risky="--pager"),
    "cat": _SHOW,
    "column": Program("show", "-s -c -o -N"),
    "comm": _SHOW,
    "curl": Program(
        "nothing",
        "-A -b -c -d -D -e -F -H -m -T -u -w -x -X --data --data-binary --form --header "
        "--request --upload-file --user --output-dir",
        output="-o --output",
        risky="*",
    ),
    "cut": Program("show", "-b -c -d -f --bytes --characters --delimiter --fields"),
    "diff": Program(
        "show",
        "-U -C -I -x -X -W --label --exclude --width",
        quiet="-q --brief",
        deep="-r --recursive",
    ),
    "egrep": _GREP,
    "expand": Program("show", "-t --tabs"),
    "fd": Program("nothing", "-e -t -d -E", risky="-x -X --exec --exec-batch"),
    "fgrep": _GREP,
    "fold": Program("show", "-w --width"),
    "gawk": _AWK,
    "grep": _GREP,
    "gsed": _SED,
    "head": _HEAD,
    "hexdump": Program("show", "-e -f -n -s"),
    "iconv": Program("show", "-f -t --from-code --to-code", output="-o --output"),
    "join": Program("show", "-1 -2 -a -e -j -o -t -v"),
    "jq": Program(
        "show", "--arg:2 --argjson:2 --slurpfile:2 --rawfile:2 --indent -L", "-f --from-file"
    ),
    "less": Program("show", "-p -x", output="-o -O"),
    "more": _SHOW,
    "nl": Program("show", "-b -d -f -h -i -l -n -s -v -w"),
    "od": Program("show", "-A -j -N -t"),
    "paste": Program("show", "-d --delimiters"),
    "perl": _PERL,
    "rev": _SHOW,
    "rg": Program(
        "show",
        "-A -B -C -m -g -t -T -r -M -j -d -E --glob --iglob --type --type-not --replace --color "
        "--after-context --before-context --context --max-count --max-depth --sort --pre "
        "--max-columns --max-filesize --type-add",
        script="-e -f --regexp --file",
        quiet="-q -c -l --quiet --count --count-matches --files --files-with-matches "
        "--files-without-match",
        searches=True,
        risky="--pre",
    ),
    "rimraf": Program("delete", deep="*"),
    "rm": Program("delete", deep="-r -R --recursive"),
    "ruby": Program("show", "-i? -I -r -F? -x? -C", "-e", "-i", risky="*"),
    "sed": _SED,
    "shred": Program("replace", "-n -s --iterations --size --random-source"),
    "shuf": Program("show", "-n -i --head-count", output="-o --output"),
    "sort": Program("show", "-k -t -S -T --key --field-separator", output="-o --output"),
    "sponge": Program("replace"),
    "strings": Program("show", "-n -t -e"),
    "tac": Program("show", "-s --separator"),
    "tail": _HEAD,
    "tee": Program("replace"),
    "tree": Program("nothing", "-L -I -P", output="-o"),
    "truncate": Program("edit", "-s --size -r --reference"),
    "uniq": Program("show", "-f -s -w", second_is_output=True),
    "unlink": Program("delete"),
    "wget": Program("nothing", "-P -o -a -U -T -t", output="-O --output-document", risky="*"),
    "xxd": Program("show", "-c -g -l -o -s -n", second_is_output=True),
    "yq": Program("show", "-o -p -I", "--from-file", "-i --inplace --in-place", risky="-s"),
    "zcat": _SHOW,
    "zip": Program("show", "-b -n -t -P", "", quiet="-x -i -d", deep="-r", risky="*"),
}

# A wrapper runs another program. For each, with its subcommand if it has one, these are the options
# that take a value.
WRAPPERS = {
    "builtin": "",
    "bun x": "-p --package",
    "bundle exec": "--gemfile",
    "bunx": "-p --package",
    "busybox": "",
    "caffeinate": "-t -w",
    "command": "",
    "conda run": "-n --name -p --prefix --cwd",
    "doas": "-u",
    "env": "-u --unset -C --chdir -S --split-string",
    "exec": "-a",
    "flock": "-w --timeout -E --conflict-exit-code",
    "gtimeout": "-s --signal -k --kill-after",
    "hatch run": "",
    "ionice": "-c --class -n --classdata",
    "mise exec": "-C --cd -j --jobs",
    "mise x": "-C --cd -j --jobs",
    "nice": "-n --adjustment",
    "nohup": "",
    "npm exec": "-p --package -w --workspace",
    "npx": "-p --package -w --workspace",
    "pdm run": "-p --project --venv",
    "pipenv run": "",
    "pipx run": "--spec --python",
    "pnpm dlx": "--package",
    "pnpm exec": "-C --dir -F --filter",
    "poetry run": "-C --directory -P --project",
    "setsid": "",
    "stdbuf": "-i -o -e --input --output --error",
    "sudo": "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U",
    "time": "-f --format -o --output",
    "timeout": "-s --signal -k --kill-after",
    "uv run": "--with -w --with-editable --with-requirements --python -p --project --directory "
    "--package --extra --group --only-group --no-group --env-file --index --index-url --color",
    "uvx": "--from --with -w --python -p --index --index-url",
    "watch": "-n --interval",
    "xargs": "-a --arg-file -d --delimiter -E -I -i? -J -L -n --max-args -P --max-procs -s",
    "xvfb-run": "-n --server-num -s --server-args -e -f",
    "yarn dlx": "-p --package",
    "yarn exec": "--cwd",
}
WRAPPING = {name.partition(" ")[0] for name in WRAPPERS}

# Programs that run a project's own tasks, each with its options that take a value.
TASK_RUNNERS = {
    "composer": "-d --working-dir --timeout",
    "hatch": "-e --env -p --project --data-dir --cache-dir --config",
    "just": "-f --justfile -d --working-directory --set:2 --color --command-color --shell "
    "--shell-arg -E --dotenv-path --dotenv-filename",
    "make": "-C --directory -f --file -I -o -W",
    "mise": "-C --cd -E --env -j --jobs -o --output -s --shell -t --tool --timeout --command",
    "pdm": "-p --project --venv -k --skip --env --env-file --working-dir -c --config",
    "poe": "-C --directory --root -e --executor -X --executor-opt",
    "rake": "-C --directory -f --rakefile -I --libdir -r --require -R --rakelibdir -j",
    "task": "-d --dir -t --taskfile -C --concurrency -o --output -I --interval",
}
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
# They neither show nor change a file, whatever their arguments.
INERT = (
    ": [ b2sum basename break cksum cmp continue date df dirname dirs du echo env expr false file "
    "free getconf groups hash hostname id jobs locale ls lsof md5 md5sum nproc pgrep printenv "
    "printf ps pwd readlink realpath seq sha1sum sha256sum sha512sum shasum shopt sleep stat test "
    "tr true tty type ulimit umask uname uptime wait wc whereis which whoami yes command exec"
)
# They change something, but not what a file holds.
KEEPING = "chgrp chmod chown disown kill mkdir mktemp rmdir"
# Any program answers `--version`. These are the other first words with which one only reports.
_QUERIES = {
    "bun": "-v",
    "cargo": "-V version",
    "docker": "-v version ps images info",
    "go": "version",
    "java": "-version",
    "node": "-v",
    "npm": "-v ls list outdated view info root",
    "pip": "-V list show freeze check",
    "pnpm": "-v ls list outdated view why",
    "poetry": "-V show",
    "python": "-V -VV",
    "ruby": "-v",
    "rustc": "-V -vV",
    "uv": "-V",
    "yarn": "-v list why",
}
# Stands for the root of a project whose place is not known. It is deep enough for a `cd ..`.
TOP = "/-" * 20


def only_reports(program: str, args: Sequence[str]) -> bool:
    """Whether it prints its version, or what is installed."""
    program, args = program.rstrip("0123456789."), list(args)
    if program == "python" and args[:1] == ["-m"] and args[1:]:
        program, args = args[1], args[2:]
    elif program == "uv" and args[:1] == ["pip"]:
        program, args = "pip", args[1:]
    if not args or args[0] not in ("--version", *_QUERIES.get(program, "").split()):
        return False
    # `ruby -v script` goes on to run the script.
    return len(args) == 1 or not args[0].startswith("-")


def program_of(word: str) -> tuple[str, bool]:
    """The program's name, and whether it is an installed one rather than a script of that name."""
    folder, _, name = word.replace("\\", "/").rpartition("/")
    is_absolute = (folder.startswith("/") and not folder.startswith(TOP)) or folder[1:2] == ":"
    is_installed = not folder or (is_absolute and folder.endswith(("bin", "/cmd")))
    return name.removesuffix(".exe"), is_installed
