"""The clients that gate knows, and everything that the rest of gate asks about them.

A row is plain data. Its folder is imported on first use, because every hook is a new process:
`protocol.py` has `parse`, `reply` and `sample_write`, and `settings.py` has `FORMAT`.
"""

from __future__ import annotations

from gate.clients.client import Client as Client
from gate.event import Abilities

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Protocol

    from gate.clients.hooks.hook_format import HookFormat
    from gate.clients.payload import Json
    from gate.event import Event
    from gate.verdict import Verdict

    class Adapter(Protocol):
        def parse(self, payload: Json, name: str) -> Event:
            """`name` is gate's name for the payload's event, by the client's row."""

        def reply(self, payload: Json, name: str, verdict: Verdict) -> list[Json]:
            """Return the objects to print, one on each line."""

        def sample_write(self, folder: str, path: str, content: str) -> Json:
            """Return the payload that the client sends before it writes a file."""


def _same_names(names: str) -> dict[str, str]:
    return {name: name for name in names.split()}


_COMMON = "SessionStart UserPromptSubmit SubagentStart PreToolUse PostToolUse"
_OTHER_CURSOR_EVENTS = (
    "afterAgentResponse", "afterAgentThought", "afterFileEdit", "afterMCPExecution",
    "afterShellExecution", "afterTabFileEdit", "beforeMCPExecution", "beforeReadFile",
    "beforeShellExecution", "beforeTabFileRead", "preCompact", "subagentStart",
    "subagentStop", "workspaceOpen",
)  # fmt: skip
_ROWS = (
    Client(
        "claude",
        "Claude Code",
        Abilities(block_cap=8),
        _same_names(f"{_COMMON} PostToolUseFailure Stop SubagentStop TaskCompleted ConfigChange")
        | {"PreSkillShellCommand": "PreToolUse", "SessionEnd": "SessionEnd"},
        default_timeout=600,
        later_events=("PreSkillShellCommand", "SessionEnd"),
        program="claude",
        oldest_version=(2, 1, 295),
        tested_version="2.1.358",
        project_variable="CLAUDE_PROJECT_DIR",
        process_variable="CLAUDE_PID",
        shell_variable="CLAUDECODE",
        shell_file_variable="CLAUDE_ENV_FILE",
        project_files=(".claude/settings.json",),
        local_file=".claude/settings.local.json",
        user_folder=".claude",
        user_folder_variable="CLAUDE_CONFIG_DIR",
        user_files=("settings.json",),
        merges_twins=True,
    ),
    Client(
        "codex",
        "Codex",
        Abilities(
            can_ask=False,
            has_exit_codes=False,
            makes_calls_in_turn=False,
            has_unseen_input=True,
        ),
        _same_names(f"{_COMMON} Stop SubagentStop SessionEnd"),
        default_timeout=600,
        later_events=("SessionEnd",),
        program="codex",
        tested_version="0.177.3",
        shell_variable="CODEX_THREAD_ID",
        shows_notices="not under `codex exec`",
        project_files=(".codex/hooks.json", ".codex/config.toml"),
        user_folder=".codex",
        user_folder_variable="CODEX_HOME",
        user_files=("hooks.json", "config.toml"),
    ),
    Client(
        "copilot",
        "Copilot CLI",
        Abilities(
            block_cap=8,
            cap_resets_on_call=False,
            echoes_stop_reason=True,
            has_call_ids=False,
            has_final_message=False,
            makes_calls_in_turn=False,
        ),
        _same_names(f"{_COMMON} PostToolUseFailure Stop SubagentStop SessionEnd"),
        default_timeout=30,
        later_events=("SessionEnd",),
        program="copilot",
        tested_version="1.0.102",
        project_variable="COPILOT_PROJECT_DIR",
        shell_variable="COPILOT_AGENT_SESSION_ID",
        project_files=(
            ".github/hooks/gate.json",
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
        ),
        user_folder=".copilot",
        user_folder_variable="COPILOT_HOME",
        user_files=("hooks/gate.json", "settings.json"),
        shows_progress=True,
        signs=(".github/copilot-instructions.md",),
        also_loads=("claude",),
    ),
    Client(
        "vscode",
        "VS Code",
        Abilities(
            has_exit_codes=False,
            has_final_message=False,
            makes_calls_in_turn=False,
            relays_subagent_prompts=True,
        ),
        _same_names(f"{_COMMON} Stop SubagentStop"),
        default_timeout=30,
        project_files=(".vscode/settings.json",),
        has_own_hooks=False,
        also_loads=("copilot", "claude"),
        loads_only_with={"claude": "chat.useClaudeHooks"},
    ),
    Client(
        "gemini",
        "Gemini CLI",
        Abilities(
            can_ask=False,
            echoes_stop_reason=True,
            has_call_ids=False,
            repeats_messages=True,
            makes_calls_in_turn=False,
        ),
        {
            "SessionStart": "SessionStart",
            "BeforeAgent": "UserPromptSubmit",
            "BeforeTool": "PreToolUse",
            "AfterTool": "PostToolUse",
            "AfterAgent": "Stop",
            "SessionEnd": "SessionEnd",
        },
        later_events=("SessionEnd",),
        default_timeout=60,
        other_events=("BeforeModel", "AfterModel", "BeforeToolSelection", "PreCompress"),
        program="gemini",
        tested_version="0.72.0",
        project_variable="GEMINI_PROJECT_DIR",
        shell_variable="GEMINI_CLI",
        project_files=(".gemini/settings.json",),
        user_folder=".gemini",
        user_folder_variable="GEMINI_CLI_HOME/.gemini",
        user_files=("settings.json",),
        merges_twins=True,
    ),
    Client(
        "cursor",
        "Cursor",
        Abilities(
            can_ask=False,
            echoes_stop_reason=True,
            has_final_message=False,
            makes_calls_in_turn=False,
        ),
        {
            "sessionStart": "SessionStart",
            "beforeSubmitPrompt": "UserPromptSubmit",
            "preToolUse": "PreToolUse",
            "postToolUse": "PostToolUse",
            "postToolUseFailure": "PostToolUseFailure",
            "stop": "Stop",
            "sessionEnd": "SessionEnd",
        },
        later_events=("sessionEnd",),
        default_timeout=30,  # Cursor documents none, so this is the shortest of the others
        other_events=_OTHER_CURSOR_EVENTS,
        project_variable="CURSOR_PROJECT_DIR",
        shell_variable="CURSOR_AGENT",
        shows_notices="no",
        project_files=(".cursor/hooks.json",),
        user_folder=".cursor",
        user_files=("hooks.json",),
        also_loads=("claude",),
    ),
)
CLIENTS = {row.name: row for row in _ROWS}
# `gate init` registers this one unless told otherwise, and judges use its program.
DEFAULT = _ROWS[0]
WITH_SETTINGS = tuple(row for row in _ROWS if row.project_files)
# The clients with which gate can be registered.
WITH_HOOKS = tuple(row for row in WITH_SETTINGS if row.has_own_hooks)


def identify(payload: Json) -> Client:
    """Tell the client from its payload.

    The environment cannot tell, since a client that another one started inherits its variables,
    and most of them set CLAUDE_PROJECT_DIR.
    """
    event, transcript = payload.get("hook_event_name"), payload.get("transcript_path")
    _, _, transcript_name = str(transcript)[-100:].rpartition("/")
    if "cursor_version" in payload:
        name = "cursor"
    elif "prompt_id" in payload:
        name = "claude"
    elif "turn_id" in payload or "rollout-" in transcript_name:
        name = "codex"
    elif str(event).startswith(("Before", "After", "PreCompress")) and "timestamp" in payload:
        name = "gemini"
    elif "timestamp" not in payload:
        name = "claude"
    elif event in ("SessionStart", "SessionEnd") and transcript and payload.get("source") != "new":
        name = "gemini"
    elif "stop_reason" in payload or not (
        transcript or "tool_use_id" in payload or event == "Stop"
    ):
        name = "copilot"
    else:
        name = "vscode"
    return CLIENTS[name]


def adapter_of(client: Client) -> Adapter:
    adapter: Adapter = __import__(f"gate.clients.{client.name}.protocol", fromlist=["parse"])
    return adapter


def format_of(client: Client) -> HookFormat:
    module = __import__(f"gate.clients.{client.name}.settings", fromlist=["FORMAT"])
    hook_format: HookFormat = module.FORMAT
    return hook_format


def is_agents_process(environ: Mapping[str, str]) -> bool:
    """Whether this process runs inside any client's shell tool."""
    return any(environ.get(row.shell_variable) for row in _ROWS if row.shell_variable)


def client_process(client: str, environ: Mapping[str, str]) -> int:
    """Return the id of the calling client's process, or 0 if it does not give one."""
    value = environ.get(CLIENTS.get(client, DEFAULT).process_variable, "")
    return int(value) if value.isdecimal() and len(value) < 10 else 0


def shell_file(client: str, environ: Mapping[str, str]) -> str:
    """Return the file whose text the client runs before each command, or "" if it has none."""
    return environ.get(CLIENTS.get(client, DEFAULT).shell_file_variable, "")


def weakening(client: str, path: str, before: bytes | None, after: bytes | None) -> str:
    """Say how a change to a client's settings file weakens gate, or return "" if it does not."""
    from gate.clients.hooks import guard

    return guard.weakening(format_of(CLIENTS[client]), path, before, after)


def unseen_weakening(client: str, words: str) -> str:
    """As `weakening`, if only the words of the command or the edit are known, and no result."""
    if not format_of(CLIENTS[client]).may_weaken(words):
        return ""
    return "it can switch hooks off, and gate can only vet a change made with Edit"


def is_clients_own_write(client: str, before: bytes | None, after: bytes | None) -> bool:
    """Whether a change to its settings is what the client writes when the user answers a dialog."""
    return format_of(CLIENTS[client]).is_own_write(before, after)


JUDGE_PROGRAM = DEFAULT.program


def judge_arguments(
    model: str, instructions: str, schema: Json, tools: list[str], permissions: Json
) -> list[str]:
    """Return the arguments that make `JUDGE_PROGRAM` answer the one question on its stdin."""
    from gate.clients.claude.judge import arguments

    return arguments(model, instructions, schema, tools, permissions)
