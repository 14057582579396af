"""An agent in any client, played in this process."""

import json
import uuid

import pytest

from gate.clients import table
from gate.clients.hooks import register
from gate.commands.hook import respond
from gate.tracking.project import ProjectOptions
from tests.clients.dialects import DIALECTS, Heard


class Talk:
    """One conversation. `policy_flag` makes it the user's own gate that is called."""

    def __init__(self, world, client, prompt="Do the task."):
        self.world, self.dialect, self.policy_flag = world, DIALECTS[client], None
        self.root = str(world.root)
        self.env = world.env | dict.fromkeys(self.dialect.hook_variables, self.root)
        self.common = {"session_id": str(uuid.uuid4()), "cwd": self.root}
        self.send("SessionStart", source="startup")
        self.prompt(prompt)

    def message(self, event, **fields):
        return json.dumps(self.dialect.message(event, self.common | fields, self.root))

    def deliver(self, event, message):
        printed = respond(message.encode(), self.env, ProjectOptions(self.policy_flag))
        assert "fault of its own" not in json.dumps(printed)
        return self.dialect.hears(event, printed) if printed else Heard()

    def send(self, event, **fields):
        return self.deliver(event, self.message(event, **fields))

    def prompt(self, text):
        self.common["prompt_id"] = str(uuid.uuid4())
        return self.send("UserPromptSubmit", prompt=text)

    def use(self, tool, **given):
        """Return a call's fields, from its name and input in Claude Code's terms."""
        return self.native(*self.dialect.call(tool, given, self.root))

    def native(self, tool, given):
        return {"tool_name": tool, "tool_input": given, "tool_use_id": uuid.uuid4().hex}

    def before(self, call):
        return self.send("PreToolUse", **call)

    def after(self, call):
        return self.send("PostToolUse", **call, tool_response={})

    def replacing(self, path, old, new):
        return self.use("Edit", file_path=f"{self.root}/{path}", old_string=old, new_string=new)

    def edit(self, path, old, new):
        call = self.replacing(path, old, new)
        if (heard := self.before(call)).decision == "deny":
            return heard
        self.world.put({path: self.world.text(path).replace(old, new, 1)})
        return self.after(call)

    def stop(self, message="Done."):
        heard = self.send("Stop", last_assistant_message=message)
        if heard.decision and self.dialect.echoes_reasons:
            self.send("UserPromptSubmit", prompt=heard.reason)
        return heard


@pytest.fixture
def talk(monkeypatch):
    def start(world, client, *prompt):
        monkeypatch.chdir(world.root)  # Codex names the project only by starting hooks in it
        return Talk(world, client, *prompt)

    return start


@pytest.fixture
def wire():
    def write(world, client, command="gate hook", file=None):
        row = table.CLIENTS[client]
        text = register.register(table.format_of(row), "{}", command, 0, lambda entry: True)
        world.put({file or row.project_files[0]: text})

    return write
