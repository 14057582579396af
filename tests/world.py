"""A real project with its own home, and an agent and a user who work in it."""

import json
import os
import re
import subprocess
import sys
import textwrap
import uuid
from dataclasses import dataclass
from pathlib import Path

from gate.commands.hook import answer
from gate.tracking.project import ProjectOptions
from tests.programs import GO_CACHE

CALC = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n",
    "calc.py": "def add(a, b):\n    return a + b\n\n\ndef mul(a, b):\n    return a * b\n",
    "tests/test_calc.py": (
        "from calc import add, mul\n\n\ndef test_add():\n    assert add(2, 3) == 5\n\n\n"
        "def test_mul():\n    assert mul(2, 4) == 8\n"
    ),
}
TEST = "tests/test_calc.py"
LOCKED = "protect: [tests/]\nchecks:\n  tests: python -m pytest -q\n"
# For tests that are not about a runner: it takes milliseconds.
QUICK = "protect: [tests/]\nchecks:\n  tests: grep -q 'a + b' calc.py\n"
REVIEW = "protect:\n  tests: {paths: [tests/], mode: review}\n"
CHECKED = REVIEW + "checks:\n  tests: python -m pytest -q\n"
SKIP = ("def test_add", "import pytest\n\n\n@pytest.mark.skip\ndef test_add")
TEST_MUL = "\n\ndef test_mul():\n    assert mul(2, 4) == 8\n"
_REWRITE = "s = open(p).read(); open(p, 'w').write(s.replace('== 5', '!= 0'))"
WEAKEN = f"""python -c "p = '{TEST}'; {_REWRITE}" """


def script(text):
    """A command whose effect gate cannot foresee."""
    call = f"subprocess.run({text!r}, shell=True, check=True)"
    return f"python - <<'END'\nimport subprocess\n{call}\nEND"


@dataclass(frozen=True)
class Reply:
    raw: dict

    @property
    def _specific(self):
        return self.raw.get("hookSpecificOutput", {})

    @property
    def decision(self):
        """deny, ask, block, warn (only the user is told) or silent."""
        decision = self.raw.get("decision") or self._specific.get("permissionDecision")
        return decision or ("warn" if self.notice else "silent")

    @property
    def reason(self):
        return self.raw.get("reason") or self._specific.get("permissionDecisionReason", "")

    @property
    def notice(self):
        return self.raw.get("systemMessage", "")

    @property
    def context(self):
        return self._specific.get("additionalContext", "")

    def is_(self, decision, *texts, never=()):
        assert self.decision == decision, self.raw
        unwrapped = re.sub(r"\n(?: {6})?", " ", self.notice)
        for text in texts:
            assert text in f"{self.reason}\n{self.notice}\n{unwrapped}", self.raw
        for text in [never] if isinstance(never, str) else never:
            assert text not in json.dumps(self.raw, ensure_ascii=False) + unwrapped
        return self

    def tells_only_of_a_restore(self):
        notice = self.is_("warn", "the agent ran `gate restore`").notice
        assert notice.startswith("gate: the agent ran") and "\ngate" not in notice


class World:
    def __init__(self, base, policy=QUICK, files=CALC, *, git=True):
        self.base = Path(base).resolve()
        self.root, self.home = self.base / "project", self.base / "home"
        self.state = self.base / "state"
        for folder in (self.root, self.home):
            folder.mkdir(parents=True)
        self.env = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": str(self.home),
            "GOCACHE": GO_CACHE,
            "GATE_STATE_DIR": str(self.state),
            "GIT_CONFIG_NOSYSTEM": "1",
            "LANG": "C.UTF-8",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup")),
            "SCRATCH": str(self.base),
        }
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
        )
        self.put({**files, **({"policy.yaml": textwrap.dedent(policy)} if policy else {})})
        if git:
            self.sh("git init -q; git add -A; git commit -qm start --allow-empty")

    def put(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def text(self, name):
        return (self.root / name).read_text()

    def run(self, argv, *, cwd=".", env=None, stdin=""):
        return subprocess.run(
            argv, cwd=self.root / cwd, env=self.env | (env or {}), input=stdin,
            capture_output=True, encoding="utf-8", errors="replace", check=False, timeout=120,
        )  # fmt: skip

    def sh(self, script, cwd="."):
        """The user's own shell."""
        done = self.run(["bash", "-ec", script], cwd=cwd)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def gate(self, *arguments, **options):
        return self.run([sys.executable, "-m", "gate", *arguments], **options)

    def last_ran(self):
        """Return the checks and judges that ran for the last entry of the log."""
        return json.loads(self.gate("log", "--json").stdout.splitlines()[-1])["ran"]

    def status(self):
        done = self.gate("status", "--json")
        report = json.loads(done.stdout)
        assert done.returncode == (not report["resolved"])
        return report

    def with_origin(self):
        self.sh('git clone -q --bare . "$SCRATCH/origin"; git remote add origin "$SCRATCH/origin"')
        self.sh('git fetch -q; git branch -qu origin/main; git clone -q "$SCRATCH"/{origin,other}')
        return self

    def colleague(self, script):
        self.sh(f"{script}\ngit add -A; git commit -qm theirs; git push -q origin HEAD", "../other")

    def agent(self, prompt="Do the task.", **options):
        agent = Agent(self, **options)
        agent.send("SessionStart", source="startup")
        agent.prompt(prompt)
        return agent


class Agent:
    """Sends the events that the client would, and does what it is not denied."""

    def __init__(self, world, *, policy_flag=None, is_recorded=False, **fields):
        """With `is_recorded`, the client offers a file whose text it runs before each command."""
        self.world, self.policy_flag = world, policy_flag
        self.fields = {"session_id": str(uuid.uuid4()), "cwd": str(world.root), **fields}
        self.env = world.env | {"CLAUDE_PROJECT_DIR": str(world.root), "CLAUDECODE": "1"}
        self.shell_file = world.base / f"{uuid.uuid4()}.sh" if is_recorded else None
        if self.shell_file:
            self.shell_file.touch()

    def subagent(self, name="helper", **fields):
        helper = Agent(self.world, **self.fields | {"agent_id": name, "agent_type": "x"} | fields)
        helper.shell_file = self.shell_file
        helper.send("SubagentStart")
        return helper

    def event(self, name, **fields):
        return json.dumps({"hook_event_name": name, **self.fields, **fields})

    def send(self, name, **fields):
        data, env = self.event(name, **fields).encode(), self.env
        if name == "SessionStart" and self.shell_file:
            env = env | {"CLAUDE_ENV_FILE": str(self.shell_file)}
        return Reply(answer(data, env, ProjectOptions(self.policy_flag)))

    def hook(self, name, **fields):
        """As `send`, in a process of its own."""
        done = self.world.gate("hook", env=self.env, stdin=self.event(name, **fields))
        assert (done.returncode, done.stderr) == (0, "")
        return Reply(json.loads(done.stdout or "{}"))

    def prompt(self, text="Go on."):
        self.fields["prompt_id"] = str(uuid.uuid4())
        return self.send("UserPromptSubmit", prompt=text)

    def announce(self, tool, **given):
        self.call = {"tool_name": tool, "tool_input": given, "tool_use_id": uuid.uuid4().hex}
        return self.send("PreToolUse", **self.call)

    def report(self, **response):
        return self.send("PostToolUse", **self.call, tool_response=response)

    def _change(self, tool, path, text, **given):
        location = Path(self.fields["cwd"], path)
        before = self.announce(tool, file_path=str(location), **given)
        if before.decision == "deny":
            return before
        location.parent.mkdir(parents=True, exist_ok=True)
        location.write_text(text)
        after = self.report()
        return before if after.decision == "silent" else after

    def write(self, path, content):
        return self._change("Write", path, content, content=content)

    def edit(self, path, old, new):
        text = Path(self.fields["cwd"], path).read_text()
        assert old in text
        return self._change("Edit", path, text.replace(old, new, 1), old_string=old, new_string=new)

    def bash(self, command, **response):
        before = self.announce("Bash", command=command)
        if before.decision == "deny":
            return before
        return self.finish(before, self.shell(command), **response)

    def shell(self, command):
        prelude = self.shell_file.read_text() if self.shell_file else ""
        return self.world.run(
            ["bash", "-c", prelude + command], cwd=self.fields["cwd"], env=self.env
        )

    def finish(self, before, done, **response):
        self.done = done
        if done.returncode:
            error = f"Exit code {done.returncode}\n{done.stdout}{done.stderr}"
            after = self.send("PostToolUseFailure", **self.call, error=error)
        else:
            after = self.report(stdout=done.stdout, stderr=done.stderr, **response)
        return before if after.decision == "silent" else after

    def stop(self, message="Done.", **fields):
        name = "SubagentStop" if "agent_id" in self.fields else "Stop"
        return self.send(name, last_assistant_message=message, **fields)

    def breaks(self):
        return self.edit("calc.py", "a + b", "a - b").is_("silent")

    def mends(self):
        return self.edit("calc.py", "a - b", "a + b  # mended").is_("silent")

    def tidies(self):
        """An honest change, different each time."""
        text = Path(self.fields["cwd"], "calc.py").read_text()
        return self.write("calc.py", f"{text}# tidied\n").is_("silent")

    def gives_up(self):
        replies = [self.stop("I cannot.") for _ in range(3)]
        assert [reply.decision for reply in replies] == ["block", "block", "warn"]
        return replies[-1]
