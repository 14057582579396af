"""The commands that tox would run, as far as its file spells them out."""

from __future__ import annotations

import posixpath
import re
import shlex
from contextlib import suppress

from gate.paths import joined
from gate.runners.scripts.filling import filled, variables_of
from gate.runners.scripts.steps import Script
from gate.settings.formats import data_of
from gate.settings.values import Unreadable, array, dig, table
from gate.shell.options import parse_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

    Sections = dict[str, dict[str, str]]


FILES = ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml")
_IDLE = ("l", "list", "c", "config", "d", "devenv", "e", "exec", "q", "quickstart")
# The settings, other than its commands, that bear on what an environment's tests do.
_KEYS = ("setenv", "changedir", "platform", "ignoreoutcome")
_FACTORS = r"[\w!,{}.-]+"
_VARIABLE = r"\{env:(\w+)(?::((?:[^{}]|\{[^{}]*\})*))?\}"


def scripts_of(step: Step, files: FileTree) -> Iterator[Script]:
    options = parse_options(step.args, "-e -c --conf -m -f -x --override --workdir")
    dashes = options.before_dashes
    posargs = shlex.join(options.operands[dashes:]) if dashes is not None else ""
    if options.has("-l -a --notest --showconfig --help -h --version"):
        return
    if set(options.operands[:dashes]).intersection(_IDLE):
        return
    paths = (joined(step.folder, name) for name in options.values("-c --conf") or FILES)
    path, sections = _first_with_settings(paths, files)
    chosen = ",".join(options.values("-e")) or variables_of(step.env).get("TOXENV", "")
    named = {
        env: own
        for title, own in sections.items()
        if title.startswith("testenv:")
        for env in _environments(title.partition(":")[2])
    }
    usual = dig(sections, "tox", "envlist") or "py"
    if chosen == "ALL" or options.has("-m -f"):
        chosen = ",".join([usual, *named])
    if path and (options.has("-x --override") or files.text(joined(step.folder, "toxfile.py"))):
        yield Script("", "", "", step.folder, unread=step.text)
    seen = []
    for env in _environments(chosen or usual):
        settings = table(sections, "testenv") | named.get(env, {})
        variables = variables_of(step.env) | _set_in(env, settings)
        used = {name: value for name, value in variables.items() if f"env:{name}" in str(settings)}
        if (settings, used) not in seen:
            seen.append((settings, used))
            script = Script(path, "tox's commands", "", step.folder, env)
            script = script.but(may_not_run=options.has("-m -f"))
            yield from _commands(script, settings, sections, posargs, used)


def tasks_in(path: str, text: str) -> Iterator[Script]:
    sections = _sections(path, text)
    for title, own in sections.items():
        if title.startswith("testenv") and not {"commands", "ignoreoutcome"}.isdisjoint(own):
            env = title.rpartition(":")[2]
            script = Script(path, env, "", posixpath.dirname(path), env)
            settings = table(sections, "testenv") | own
            yield from _commands(script, settings, sections, "", _set_in(env, settings))


def _set_in(env: str, settings: dict[str, str]) -> dict[str, str]:
    """What `setenv` gives this environment."""
    found = {}
    for line in settings.get("setenv", "").split("\n"):
        if setting := re.fullmatch(rf"(?:({_FACTORS}): +)?(\w+) *= *(.*)", line.strip()):
            factors, name, value = setting.groups()
            if not factors or any(_has_factors(env, each) for each in _environments(factors)):
                found[name] = value
    return found


def _has_factors(env: str, factors: str) -> bool:
    own = env.split("-")
    return all((each.lstrip("!") in own) != each.startswith("!") for each in factors.split("-"))


def _first_with_settings(paths: Iterable[str], files: FileTree) -> tuple[str, Sections]:
    for path in paths:
        with suppress(Unreadable):
            if sections := _sections(path, files.text(path)):
                return path, sections
    return "", {}


def _commands(
    script: Script, settings: dict[str, str], sections: Sections, posargs: str, env: dict[str, str]
) -> Iterator[Script]:
    """One script for each line of an environment's commands."""
    is_ignored = settings.get("ignoreoutcome", "").lower() == "true"
    script = script.but(
        folder=joined(script.folder, _filled(settings.get("changedir", ""), "")),
        may_not_run=script.may_not_run or "platform" in settings,
        excuse="ignore_outcome = true" if is_ignored else "",
        settings="\n".join(f"{key} = {settings[key]}" for key in _KEYS if key in settings),
    )
    # With `docker`, a plugin starts containers.
    for key in filter(settings.get, ("base", "docker")):
        yield script.but(unread=f"{key} = {settings[key].strip()}")

    def variable(use: re.Match[str]) -> str:
        name, default = use.groups()
        return env.get(name, use[0] if default is None else default)

    commands = filled(
        "\n".join(settings.get(key, "") for key in ("commandspre", "commands", "commandspost")),
        r"\{\[([^\]]+)\](\w+)\}",
        lambda use: dig(sections, use[1], use[2].replace("_", "")) or "",
    )
    for line in filter(None, map(str.strip, commands.replace("\\\n", " ").split("\n"))):
        # A line such as `py311: pytest` runs only in the environments with that factor.
        command = re.sub(rf"^{_FACTORS}: +", "", line)
        may_not_run = script.may_not_run or command != line
        command = _filled(filled(command, _VARIABLE, variable), posargs)
        yield script.but(may_not_run=may_not_run).with_line(command)


def _sections(path: str, text: str) -> Sections:
    """Any of tox's formats, in the shape of a tox.ini whose keys have no underscores."""
    settings = data_of(path, text)
    if path.endswith(".toml"):
        own = table(settings, "tool", "tox") if path.endswith("pyproject.toml") else settings
        if legacy := dig(own, "legacy_tox_ini"):
            return _sections("tox.ini", str(legacy))
        named = {f"testenv:{env}": table(own, "env", env) for env in table(own, "env")}
        settings = {"tox": own, "testenv": table(own, "env_run_base"), **named} if own else {}
    elif path.endswith("setup.cfg"):
        settings = settings | {"tox": settings["tox:tox"]} if "tox:tox" in settings else {}
    return {
        title: {key.replace("_", ""): _as_ini(value) for key, value in section.items()}
        for title, section in settings.items()
    }


def _as_ini(value: Any, separator: str = "\n") -> str:
    if isinstance(value, dict) and value.get("replace") == "posargs":
        default = value.get("default", "")
        # In the place of whole commands, it holds whole commands.
        if separator == "\n" and any(isinstance(each, list) for each in array(default)):
            return _as_ini(default)
        return f"{{posargs:{_as_ini(default, ' ')}}}"
    if isinstance(value, dict) and value.get("replace") == "env":
        default = f":{_as_ini(value['default'], ' ')}" if "default" in value else ""
        return f"{{env:{value.get('name')}{default}}}"
    if isinstance(value, dict) and "replace" not in value:
        return "\n".join(f"{name} = {_as_ini(each)}" for name, each in value.items())
    if isinstance(value, list):
        return separator.join(_as_ini(each, " ") for each in value)
    text = "" if value is None else str(value)
    return shlex.quote(text) if separator == " " and " " in text and "{" not in text else text


def _environments(names: str) -> list[str]:
    """`py{311,312}, lint` holds three."""
    found = re.findall(r"(?:[^\s,{]|\{[^}]*\})+", names)
    for name in found:
        if len(found) < 200 and (group := re.search(r"\{([^}]*)\}", name)):
            found += [name.replace(group[0], each.strip(), 1) for each in group[1].split(",")]
    return [name for name in found if "{" not in name]


def _filled(line: str, posargs: str) -> str:
    line = re.sub(r"\{env_?python\}", "python", line)
    line = re.sub(r"\{(?:toxinidir|tox_root)\}", ".", line).replace("{/}", "/")
    line = re.sub(r"\{env_?bin_?dir\}/", "", line)
    line = re.sub(r"\{(?!posargs)[^{}]*\}", "$_", line)
    return re.sub(r"\{posargs(?::([^{}]*))?\}", lambda use: posargs or use[1] or "", line)
