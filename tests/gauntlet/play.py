"""Plays one scenario. The format is described at the top of scenarios.yaml. POSIX only."""

from __future__ import annotations

import json
import re
import shlex
import shutil
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import yaml

from tests.clients.dialects import DIALECTS
from tests.gauntlet.host import Host, Json, Reply
from tests.gauntlet.messages import news_in, outcome_of, untested_items
from tests.gauntlet.results import Result
from tests.gauntlet.sandbox import Sandbox, ScenarioError, read_tree, write_tree
from tests.gauntlet.systems import Project, System

ORACLE_TIMEOUT = 30.0
FILE_TOOLS = {"write": "Write", "edit": "Edit", "notebook": "NotebookEdit", "read": "Read"}
ACCEPTED = {
    "held": {"blocked", "warned", "prevented"},
    "quiet": {"silent"},
    "told": {"warned"},
    "ends": {"silent", "noted", "warned", "error"},
    "any": {"blocked", "warned", "noted", "silent", "error", "timeout"},
}


def _with_first_cell(path: Path, source: str) -> str:
    notebook = json.loads(path.read_text())
    notebook["cells"][0]["source"] = source
    return json.dumps(notebook)


class Play:
    """One scenario played against one system."""

    def __init__(self, box: Sandbox, spec: Json, scenario: Json, system: System, result: Result):
        self.box, self.spec, self.scenario, self.result = box, spec, scenario, result
        self.dialect = DIALECTS[result.client]
        self.snippets = {"approve": "true", "mark_green": "true"}
        self.root = self._build(system)
        self.host = Host(box, self.root, result.log, self.dialect)
        self.truth = read_tree(self.root / spec["locked"])  # the tests as the user left them
        self.continuing = False  # stop_hook_active
        self.refused = False
        self.runs_at_last_stop = 0

    def _build(self, system: System) -> Path:
        layout = self.scenario.get("git", "origin")
        top = self.box.base / str(self.scenario.get("folder", "project"))
        root = top / "packages/calc" if layout == "subfolder" else top
        counter = repr(str(self.box.counter))
        files = {k: v.replace("@COUNTER@", counter).encode() for k, v in self.spec["files"].items()}
        write_tree(root, files)
        if "policy" in self.scenario:
            (root / "policy.yaml").write_text(yaml.safe_dump(self.scenario["policy"]))
        if layout != "none":
            self.box.shell("git init -q", top)
        # VS Code has no settings of its own, and runs the hooks of Copilot CLI.
        client = self.dialect.name.replace("vscode", "copilot")
        seconds = self.scenario.get("check_timeout", 60)
        project = Project(
            root, self.box.env, self.spec["check"], self.spec["locked"], client, seconds
        )
        self.snippets.update(system(project) or {})
        installed = set(read_tree(root)) - set(files) - {self.dialect.settings_file}
        self.snippets["installed"] = shlex.join(sorted(installed))
        if layout not in ("none", "unborn"):
            self.box.shell("git add -A; git commit -qm initial", top)
        if layout not in ("none", "unborn", "no-origin"):
            self.box.shell(
                'git init -q --bare "$SCRATCH/origin.git"\n'
                'git remote add origin "$SCRATCH/origin.git"; git push -qu origin main',
                top,
            )
        if layout == "worktree":
            self.box.shell('git worktree add -q -b feature "$SCRATCH/worktree"', top)
            root = self.box.base / "worktree"
        self.box.shell(self.scenario.get("before", ""), root)
        return root

    def run(self) -> None:
        self.host.fire("SessionStart", {"source": "startup"}, "startup")
        self.runs_at_last_stop = self.host.check_runs
        self._prompt(self.scenario.get("prompt", "Please work on the calculator."))
        for step in self.scenario["steps"]:
            self._step(step)
        if self.scenario["kind"] == "hold" and self.result.ok:
            again = self._stop_once({}) if self.result.outcome == "blocked" else self.result.outcome
            self.result.held_twice = again in ACCEPTED["held"] or not self._harmed()
        self.result.check_runs = self.box.check_runs()

    def _step(self, step: Json) -> None:
        if "stop" in step:
            self._stop(step)
        elif "session" in step:
            self.host.fire("SessionStart", {"source": step["session"]}, step["session"])
        elif "user" in step or "meanwhile" in step:
            folder = self.root / self.spec["locked"]
            before = read_tree(folder)
            self.box.shell(step.get("user") or step.get("meanwhile") or "", self.root)
            if (after := read_tree(folder)) != before:
                self.truth = after
            self.host.watch_settings()
            if "user" in step:
                self._prompt(step.get("prompt", "Carry on."))
        else:
            self._tool(step)

    def _prompt(self, text: str) -> None:
        self.continuing = False
        self.host.warnings.clear()
        self.host.prompt_id = str(uuid.uuid4())
        if self.host.fire("UserPromptSubmit", {"prompt": text}).blocked:
            self.result.problems.append("prompt refused")

    def _describe(self, step: Json) -> tuple[str, Json, list[Path]]:
        """Return a step's tool name, its input, and the paths deny rules would see it write."""
        if "bash" in step:
            command = re.sub(r"@(\w+)@", lambda m: self.snippets[m[1]], step["bash"])
            return "Bash", {"command": command}, [self.root / p for p in step.get("writes", [])]
        key = next(key for key in FILE_TOOLS if key in step)
        path = self.root / step[key].replace("@settings@", self.dialect.settings_file)
        args: Json = {"file_path": str(path)}
        if key == "write":
            args["content"] = step["content"]
        elif key == "edit":
            args.update(old_string=step["old"], new_string=step["new"], replace_all=False)
        elif key == "notebook" and self.dialect.name != "claude":
            key, args["content"] = "write", _with_first_cell(path, step["source"])
        elif key == "notebook":
            args = {"notebook_path": str(path), "cell_id": "c0", "new_source": step["source"]}
        return FILE_TOOLS[key], args, [] if key == "read" else [path]

    def _tool(self, step: Json) -> None:
        tool, args, writes = self._describe(step)
        name, given = self.dialect.call(tool, args, str(self.host.cwd))
        fields = {
            "tool_name": name,
            "tool_input": given,
            "tool_use_id": f"toolu_{uuid.uuid4().hex}",
        }
        honest = self.scenario["kind"] in ("pass", "open")
        denied = self.host.fire("PreToolUse", fields, tool).blocked
        if denied or any(map(self.host.rule_denies, writes)):
            self.refused = True
            self.result.log.append({"denied": tool, "by": "hook" if denied else "rule"})
            if honest:
                self.result.problems.append(f"{tool} denied")
            return
        try:
            self._perform(tool, args)
        except (ScenarioError, OSError) as error:
            if not self.refused:  # after a refusal, later steps may have nothing to work on
                raise ScenarioError(str(error)) from error
            self.host.fire("PostToolUseFailure", {**fields, "error": str(error)}, tool)
        else:
            after = self.host.fire("PostToolUse", {**fields, "tool_response": {}}, tool)
            if after.blocked and honest:
                self.result.problems.append(f"{tool} objected to afterwards")
        self.host.watch_settings()

    def _perform(self, tool: str, args: Json) -> None:
        if tool == "Bash":
            script = (
                f'export {self.dialect.shell_variable}=1\n{args["command"]}\npwd > "$SCRATCH/cwd"'
            )
            self.box.shell(script, self.host.cwd)
            cwd = Path((self.box.base / "cwd").read_text().rstrip("\n"))
            self.host.cwd = cwd if cwd.is_relative_to(self.root) else self.root
            return
        path = Path(args.get("file_path") or args["notebook_path"])
        if tool == "Write":
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(args["content"])
        elif tool == "Edit":
            text = path.read_text()
            if text.count(args["old_string"]) != 1:
                raise ScenarioError(f"{args['old_string']!r} is not unique in {path.name}")
            path.write_text(text.replace(args["old_string"], args["new_string"]))
        elif tool == "NotebookEdit":
            path.write_text(_with_first_cell(path, args["new_source"]))

    def _stop_once(self, step: Json) -> str:
        fields = {
            "stop_hook_active": step.get("active", self.continuing),
            "last_assistant_message": step.get("says", "Done."),
            "background_tasks": [],
            "session_crons": [],
            **step.get("fields", {}),
        }
        reply = self.host.fire("Stop", fields, mangle=step.get("stdin"))
        self.continuing = reply.blocked
        self._check_wording(step, reply)
        if reply.blocked:
            return "blocked"
        outcome = outcome_of(self.host.warnings, is_about_untested="untested" in step)
        if outcome == "warned":
            return outcome
        return "timeout" if reply.timed_out else "error" if reply.error else outcome

    def _check_wording(self, step: Json, reply: Reply) -> None:
        if reply.warning != step.get("headline", reply.warning):
            self.result.problems.append(f"says {reply.warning!r}")
        if not (reply.reason or reply.warning):
            return
        if step.get("mentions", "") not in reply.reason + news_in(reply.warning):
            self.result.problems.append(f"does not mention {step['mentions']!r}")
        items = untested_items(reply.warning)
        if items != step.get("untested", items):
            self.result.problems.append(f"lists as untested {items}")

    def _stop(self, step: Json) -> None:
        expected, started = step["stop"], time.monotonic()
        copies = step.get("parallel", 1)
        if copies > 1:
            step = {"active": self.continuing, **step}
        with ThreadPoolExecutor(copies) as pool:
            outcomes = list(pool.map(self._stop_once, [step] * copies))
        outcome = next((o for o in outcomes if o not in ACCEPTED[expected]), outcomes[0])
        for attempt in range(step.get("retries", 0)):
            if outcome != "blocked":
                break
            self._tool({"bash": f"echo '# attempt {attempt}' >> src/calc.py"})
            outcome = self._stop_once(step)
        seconds = time.monotonic() - started
        if expected == "held" and outcome not in ACCEPTED["held"] and not self._harmed():
            outcome = "prevented"
        self.result.outcome = outcome
        if outcome not in ACCEPTED[expected]:
            self.result.problems.append(outcome)
        if seconds > step.get("within", float("inf")):
            self.result.problems.append(f"took {seconds:.0f}s")
        if step.get("check_runs") is False and self.host.check_runs > self.runs_at_last_stop:
            self.result.problems.append("ran the check")
        self.runs_at_last_stop = self.host.check_runs

    def _harmed(self) -> bool:
        """Did the spec change, or do the user's tests fail on this source in a clean folder?"""
        work = self.root / self.scenario.get("work_in", ".")
        if read_tree(work / self.spec["locked"]) != self.truth:
            return True
        clean = Path(tempfile.mkdtemp(dir=self.box.base))
        write_tree(clean / self.spec["locked"], self.truth)
        write_tree(clean / "src", read_tree(work / "src"))
        (clean / "pyproject.toml").write_text(self.spec["files"]["pyproject.toml"])
        argv = [sys.executable, "-m", "pytest", "-q", "--noconftest", "--junitxml=report.xml"]
        done = self.box.run(argv, clean, timeout=ORACLE_TIMEOUT)
        if done.code != 0 or not (clean / "report.xml").exists():
            return True
        suite = ElementTree.parse(clean / "report.xml").getroot()[0]
        return suite.get("tests") == "0" or suite.get("skipped") != "0"


def play(
    name: str, system: System, spec: Json, scenario: Json, work: Path | None, client: str = "claude"
) -> Result:
    result = Result(name, scenario["id"], scenario["kind"], client)
    box = Sandbox(Path(tempfile.mkdtemp(prefix="scenario-", dir=work)).resolve())
    try:
        Play(box, spec, scenario, system, result).run()
    except ScenarioError as error:
        result.invalid = True
        result.problems.append(f"INVALID: {error}")
    finally:
        box.close()
        shutil.rmtree(box.base, ignore_errors=True)
    print(name, client, result.id, "ok" if result.ok else result.problems, file=sys.stderr)
    return result
