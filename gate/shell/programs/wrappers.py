"""Programs that run another program."""

from __future__ import annotations

# For each wrapper, with its subcommand if it has one, these are the options that take a value.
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


def program_of(word: str) -> tuple[str, bool]:
    """The program's name, and whether it is an installed one rather than a script of that name."""
    folder, _, name = word.replace("\\", "/").rpartition("/")
    is_absolute = folder.startswith("/") or folder[1:2] == ":"
    is_installed = not folder or (is_absolute and folder.endswith(("bin", "/cmd")))
    return name.removesuffix(".exe"), is_installed
