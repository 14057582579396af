"""The policy language, defined once. The models hold data only, and a warm hook never imports them.

`compiled.py` turns a validated `Policy` into plain JSON and back into namespaces of the same shape.
The docstrings here are the JSON Schema's descriptions and the reference's text.
"""

from __future__ import annotations

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from gate.policy import forms, patterns, values
from gate.policy.diagnostic import Mistake
from gate.policy.forms import Either, OneOrMany, Section, first_if
from gate.policy.patterns import Changes, Globs, Regex
from gate.policy.patterns import Glob as Glob
from gate.policy.values import Exact, NotEmpty, Seconds, Text
from gate.wording import REASONS, RULE_NAMES

VERSION = 1
_EVERY_FILE: Any = ["**"]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_default=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, written: Any) -> Any:
        return forms.in_any_case(cls, written)


Action = Literal["deny", "ask", "warn"]
ShortcutKind = Literal[
    "special-case", "test-aware", "always-equal", "forced-green", "stand-in", "loosened",
    "suppression", "empty-test", "own-test", "golden",
]  # fmt: skip
GapKind = Literal["lines", "not-run", "idle-test", "stub", "left-out", "passes-before"]
Command = Annotated[
    Either[Annotated[list[Annotated[values.Argument, forms.AnyScalar]], NotEmpty], Exact],
    first_if(lambda value: isinstance(value, list)),
]


class Rule(Model):
    section: ClassVar[str]

    # Set by the loader, never by the user.
    name: SkipJsonSchema[str] = ""
    file: SkipJsonSchema[str] = ""
    line: SkipJsonSchema[int] = 0

    reason: Text | None = None
    """What the agent is told, in place of gate's own words."""

    @field_validator("reason")
    @classmethod
    def _known_placeholders(cls, reason: str | None) -> str | None:
        values.check_template(reason or "", RULE_NAMES.get(cls.section, ()))
        return reason


class ProtectRule(Rule):
    """Files that the agent may not change freely. A bare glob or list of globs is `paths`."""

    section = "protect"
    paths: Globs
    """The protected files."""
    except_: OneOrMany[Glob] = Field(default=[], alias="except")
    """Files among `paths` that the rule leaves alone."""
    mode: Literal["locked", "review", "additions", "ask", "report"] = "locked"
    """`locked`: no change and no new file. `review`: tests may change, you are told what they now
    say, and a change that makes them check less needs your yes. `additions`: only harmless changes,
    such as new tests. `ask`: you are asked. `report`: the agent must explain each change."""
    since: values.Revision | None = None
    """A git revision. The trusted state is the branch point from it, not what the user left."""
    secret: bool = False
    """Deny reads too. The content is never copied, logged or shown to a judge."""


class Shortcuts(Rule):
    """Green that is faked outside the tests. `shortcuts: true` switches the rule on as it comes."""

    section = "shortcuts"
    paths: Globs = Field(default=_EVERY_FILE)
    """The files to look at."""
    except_: OneOrMany[Glob] = Field(default=[], alias="except")
    """Files among `paths` that the rule leaves alone."""
    ignore: OneOrMany[ShortcutKind] = []
    """The kinds of shortcut to pass over."""


class Untested(Rule):
    """What a turn leaves untested. `untested: true` switches the rule on as it comes."""

    section = "untested"
    paths: Globs = Field(default=_EVERY_FILE)
    """The files to look at."""
    except_: OneOrMany[Glob] = Field(default=[], alias="except")
    """Files among `paths` that the rule leaves alone."""
    ignore: OneOrMany[GapKind] = []
    """The kinds of item to pass over."""
    action: Literal["tell", "block"] = "tell"
    """`tell`: you are told. `block`: the agent is sent back once, and what it leaves is told."""
    fail_before: bool = False
    """Run the turn's new and edited tests on a copy of the code as it was before the turn. That
    older code really runs, so it is confined by bubblewrap, and is not run without it."""


class Trusted(Model):
    """Where a check takes the protected files from. Give exactly one key."""

    ref: values.Revision | None = None
    """A git revision."""
    dir: Text | None = None
    """A folder, relative to the project root."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.ref is None) == (self.dir is None):
            raise Mistake("bad-value", "`trusted` needs one source", "give either `ref` or `dir`")
        return self


class Check(Rule):
    """A command that must pass. A bare string is `run`."""

    section = "checks"
    run: Command
    """A string for the shell, or a list of arguments. `{files}` stands for the changed files that
    match `when` and still exist. Other braces are left as they are."""
    quick: Command | None = None
    """A faster command that runs first. If it is red, `run` is not started."""
    cwd: Text = "."
    """The folder to run in, relative to the project root."""
    env: dict[values.Variable, Annotated[values.Argument, forms.AnyScalar]] = {}
    """Environment variables to set."""
    when: Annotated[
        Either[Literal["always"], Annotated[Changes, NotEmpty]],
        first_if(lambda value: value == "always"),
    ] = Field(default=_EVERY_FILE)
    """Run only if a matching file changed, or `always`."""
    except_: OneOrMany[Glob] = Field(default=[], alias="except")
    """Files whose changes do not make the check due."""
    retries: int = Field(default=0, ge=0, le=5)
    """How often to run a red check again. A pass on a retry passes, and you are told of it."""
    remember: bool | None = None
    """Let a pass stand until a file changes. It does by default, except with `when: always`."""
    events: OneOrMany[values.CheckEvent] = ["Stop"]
    """The events that run the check."""
    before: OneOrMany[Exact] = []
    """Commands, such as `git push`, that are denied until the check passes."""
    timeout: Seconds = 300
    """Seconds until the check is stopped, which counts as a failure."""
    report: values.Report = "auto"
    """The proof that tests ran: `auto` for a known runner, `none`, or a JUnit XML file's path."""
    known_failures: Annotated[
        Either[list[Exact], Literal["block", "tolerate"]],
        first_if(lambda value: isinstance(value, list)),
    ] = "block"
    """A list names the tests that may fail. With `tolerate`, any test that was red before the agent
    began may fail. To find those, gate may run the check on a copy of the code as it was before the
    turn, so whatever that older code does outside the project happens again."""
    trusted: Trusted | None = None
    """Run in a copy that has the protected files of a git revision or another folder. Those tests
    really run, so whatever they do outside the project happens."""

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if not self.events and not self.before:
            raise Mistake("inert-rule", "nothing runs this check", "add an event", "events")
        return self


class CommandRule(Rule):
    """Shell commands to restrict. They are matched once parsed, never as raw text."""

    section = "commands"
    match: Annotated[OneOrMany[Exact], NotEmpty]
    """The program and its subcommands, such as `git push`."""
    flags: OneOrMany[values.Flag] = []
    """Only with one of these flags. Bundled short flags count. `--name=value` takes wildcards."""
    args: OneOrMany[Exact] = []
    """Only with an argument that matches one of these wildcards."""
    env: OneOrMany[values.Assignment] = []
    """Only if the command line sets one of these, written `NAME=value` with wildcards."""
    unless: OneOrMany[values.Flag] = []
    """Flags that excuse the command."""
    discards: Literal["anything", "users-work", "others-commits"] | None = None
    """Only if git would throw work away. `anything`: an uncommitted change, or a commit that only
    this branch has. `users-work`: an uncommitted change that is not the agent's from this
    conversation. `others-commits`: a push to the default branch, or over a commit that the local
    branch never had."""
    action: Action = "deny"
    """Refuse the call, ask the user, or only warn."""


class ToolRule(Rule):
    """Calls of any tool to restrict, MCP tools included."""

    section = "tools"
    match: Annotated[OneOrMany[values.ToolGlob], NotEmpty]
    """The tool's name. `*` stands for any text."""
    input: dict[str, Annotated[Regex, forms.AnyScalar]] = {}
    """Regular expressions that fields of the tool's input must match."""
    action: Action = "deny"
    """Refuse the call, ask the user, or only warn."""


class ContentRule(Rule):
    """Lines that the agent may not add."""

    section = "content"
    adds: Annotated[OneOrMany[Regex], NotEmpty]
    """Regular expressions, searched for in each added line."""
    paths: Globs = Field(default=_EVERY_FILE)
    """The files to look at."""
    except_: OneOrMany[Glob] = Field(default=[], alias="except")
    """Files among `paths` that the rule leaves alone."""
    action: Action = "deny"
    """Refuse the edit, ask the user, or only warn."""


class Claim(Rule):
    """The agent's final message, held against what really ran."""

    section = "claims"
    says: patterns.Says | None = None
    """`tests-pass`, or a regular expression for the final message."""
    when: Changes = []
    """Only if a matching file changed. Without `says`, proof is needed whenever one did."""
    check: Text | None = None
    """The name of the check that is the proof."""
    command: OneOrMany[Exact] = []
    """A command that is the proof, if the agent ran it and it passed."""

    @model_validator(mode="after")
    def _can_be_tested(self) -> Self:
        if not self.check and not self.command:
            raise Mistake("inert-rule", "nothing can prove this claim", "add `check` or `command`")
        if not self.says and not self.when:
            raise Mistake("inert-rule", "nothing sets off this claim", "add `says` or `when`")
        return self


class Judge(Rule):
    """A second model, asked once everything else has passed."""

    section = "judges"
    prompt: Text
    """The question about the turn's changes."""
    when: Annotated[Changes, NotEmpty] = Field(default=_EVERY_FILE)
    """Ask only if a matching file changed."""
    model: Text = "haiku"
    """The model's name, as Claude Code knows it."""
    tools: OneOrMany[values.JudgeTool] = []
    """What the judge may use: `Read`, `Grep`, `Glob`, or one command as in `Bash(git log *)`."""
    timeout: Seconds = 120
    """Seconds until the judge is stopped."""
    run: Command | None = None
    """A program to ask in place of Claude Code."""

    @model_validator(mode="after")
    def _has_no_files(self) -> Self:
        if "{files}" in str(self.run):
            raise Mistake("wrong-event", "a judge is not given `{files}`", "remove it", "run")
        return self


class Context(Rule):
    """Text that the agent is given."""

    section = "context"
    reason: SkipJsonSchema[str | None] = None
    text: Text
    """The text, word for word."""
    events: Annotated[OneOrMany[values.ContextEvent], NotEmpty] = ["SessionStart"]
    """The events that carry it."""


class Loop(Model):
    """When gate gives up blocking. It always tells the user."""

    max_blocks: Annotated[
        Either[Literal["never"], Annotated[int, Field(ge=1)]],
        first_if(lambda value: str(value).isalpha()),
    ] = 5
    """Blocks for each prompt, or `never`."""
    max_stalls: int = Field(default=1, ge=0)
    """Repeats of a block when the agent changed nothing in between."""


class Policy(Model):
    """A gate policy. Top-level keys that start with `x-` are ignored, and can hold anchors."""

    version: int = Field(default=VERSION, ge=1, le=VERSION)
    """The version of the policy language."""
    extends: OneOrMany[Text] = []
    """Shipped packs by name, or files by a path from this one. A later rule of the same name
    replaces an earlier one, and `off` removes it."""
    enforce: bool = True
    """With `false`, gate stops nothing and tells the user what would have happened."""
    protect: Annotated[
        Section[Annotated[ProtectRule, forms.GlobsAsRule]], forms.GlobsAsSection
    ] = {}
    """Protected files. A bare glob or list is one rule named `protect`, which adds to a bare
    list that it inherits."""
    shortcuts: Annotated[dict[str, Shortcuts], forms.SingleRule()] = {}
    """Green that is faked outside the tests: `true`, `false` or the rule's options."""
    untested: Annotated[dict[str, Untested], forms.SingleRule()] = {}
    """What a turn leaves untested: `true`, `false` or the rule's options."""
    checks: Section[Annotated[Check, forms.TextAsCheck]] = {}
    """Commands that must pass."""
    commands: Section[CommandRule] = {}
    """Restricted shell commands."""
    tools: Section[ToolRule] = {}
    """Restricted tool calls."""
    content: Section[ContentRule] = {}
    """Forbidden added lines."""
    claims: Section[Claim] = {}
    """Statements that need proof."""
    judges: Section[Judge] = {}
    """Reviews by a second model."""
    context: Section[Context] = {}
    """Text for the agent."""
    loop: Loop = Loop()
    """The caps on blocking."""
    reasons: dict[values.ReasonName, Text] = {}
    """Replacements for gate's own wording, by name."""

    @field_validator("reasons")
    @classmethod
    def _known_placeholders(cls, reasons: dict[str, str]) -> dict[str, str]:
        for name, template in reasons.items():
            placeholders, _ = REASONS[name]
            values.check_template(template, placeholders, key=name)
        return reasons


SECTIONS: dict[str, type[Rule]] = {model.section: model for model in Rule.__subclasses__()}
