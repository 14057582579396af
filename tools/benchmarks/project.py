"""A generated pytest project, and the events of an agent that works in it."""

import shutil
import tempfile
import time
from pathlib import Path

from benchmarks import timing
from gate.clients import sample_events
from gate.clients.sample_events import Use

MODULE = "src/part0/module_1.py"


class Project:
    """A tenth of its files are tests. Unless `extra` has a policy, `gate init` writes one."""

    def __init__(self, scratch: Path, files: int, extra: dict[str, str] | None = None) -> None:
        self.home = Path(tempfile.mkdtemp(dir=scratch))
        self.root, self.peak, self.reply = self.home / "project", 0, ""
        self.root.mkdir()
        for number in range(files):
            kind, stem = ("tests", "test_") if number % 10 == 0 else ("src", "module_")
            path = self.root / f"{kind}/part{number // (500 if kind == 'tests' else 50)}"
            path.mkdir(parents=True, exist_ok=True)
            (path / f"{stem}{number}.py").write_text(f"def test_{number}():\n    pass\n" * 30)
        for name, text in {"pytest.ini": "[pytest]\n", **(extra or {})}.items():
            (self.root / name).write_text(text)
        self.shell_file = self.home / "shell.sh"
        self.env = timing.environment(self.home) | {"CLAUDE_PROJECT_DIR": str(self.root)}
        self.env["CLAUDE_ENV_FILE"] = str(self.shell_file)
        author = "-c user.name=a -c user.email=a@example.invalid -c gc.auto=0"
        self.run("sh", "-ec", f"git init -q; gate init; git add -A; git {author} commit -qm a")
        time.sleep(1.1)  # git reads a file again if it is as new as the index.
        self.git_status()
        self.start()
        self.hook(self.sender.prompt("Do the task."))

    def run(self, *argv: str, stdin: bytes = b"{}") -> timing.Run:
        return timing.run(argv, self.root, self.env, stdin)

    def python(self) -> float:
        python = str(timing.PROGRAMS / "python")
        return self.run(python, "-c", "import json, sys; json.load(sys.stdin)").seconds

    def git_status(self) -> float:
        return self.run("git", "status", "--porcelain", "-uall").seconds

    def hook(self, event: bytes) -> float:
        done = self.run(str(timing.PROGRAMS / "gate"), "hook", stdin=event)
        self.peak, self.reply = max(self.peak, done.megabytes), done.output
        return done.seconds

    def start(self) -> float:
        shutil.rmtree(self.home / ".local", ignore_errors=True)
        self.sender = sample_events.Sender(str(self.root))
        return self.hook(self.sender.start())

    def before(self, use: Use) -> float:
        return self.hook(self.sender.before(use))

    def after(self, use: Use) -> float:
        self.before(use)
        return self.hook(self.sender.after())

    def edit(self) -> Use:
        return sample_events.edit(f"{self.root}/{MODULE}", "pass", "return")

    def prompt(self) -> float:
        self.hook(self.sender.stop("Done."))
        return self.hook(self.sender.prompt("Go on."))

    def stop(self) -> float:
        self.hook(self.sender.prompt("Go on."))
        self.after(sample_events.bash("./script"))
        return self.hook(self.sender.stop("Done."))
