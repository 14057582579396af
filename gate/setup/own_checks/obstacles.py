"""Says why a command may not run on a developer's machine at every Stop."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from gate.languages.table import LANGUAGES
from gate.paths import below, joined, normal, upwards
from gate.policy.globs import first_match
from gate.policy.patterns import compile_globs
from gate.runners.checkers import CHECKERS
from gate.runners.detect import watching_step
from gate.runners.jobs import BUILD, GLUE, TESTS, checker_of, rewrites
from gate.runners.programs import has_option, other_work
from gate.runners.scripts.steps import Step
from gate.runners.table import is_source
from gate.settings.files import FileTree
from gate.setup.own_checks.offers import CheckOffer
from gate.setup.packages import PackageFolder
from gate.shell.analysis import Write
from gate.shell.programs.table import TOP
from gate.text import one_line

# What a build or a run leaves behind, and a task may clear away first.
_OUTPUT = (
    r"(?i)(?:.*/)?(?:\.?(?:dist\w*|build|out|lib|target|te?mp|htmlcov|nyc_output|\w*cache_*)"
    r"|\.?cover(?:age)?[\w.*-]*|[\w.*-]+\.(?:out|log|pyc|tsbuildinfo))(?:/.*)?"
)
_REMOVERS = ("rm", "rimraf", "del-cli", "premove")
_UNFIT_WRAPPERS = ("sudo", "doas", "watch", "nohup", "setsid")
# With these, `uv run` makes the project's environment anew, or writes its lock file.
_REMAKES = (
    r"\buv run\b(?:(?!test|tox|nox|mypy).)*? (-p|--python|--resolution|--upgrade|--exact)[ =]"
)
_UPDATING = r"(?i)(?:\w*_)?(?:UPDATE|BLESS)(?!_NOTIF|_CHECK)\w*=(?!0|no|false).+|\w+=overwrite"
_SERVER = r"\b(?:postgres(?:ql)?|mysql|mariadb|rediss?|mongodb|amqps?)(?:\+\w+)?://"
_SITE = r"(?i)(?:url|host|endpoint)[ =]https?://(?!localhost|127\.|(?:www\.)?example\.)"
# These fetch a tool afresh, whether or not it is installed.
_DOWNLOADS = r"\b(?:uvx|uv tool run|pipx run|pnpx|(?:pnpm|yarn) dlx|(?:npx|bunx)(?= [^;&|]*\w@))"
# With these, a known tool starts any other program, or puts its output outside the project.
_REACHES_OUT = (
    r"go .* -(?:exec|toolexec|vettool|o[ =](?!/dev/null|/tmp/)[/~$])|\w?awk .*system *\("
    r"|cmake(?: .*)? (?:-[EP]|--install|--workflow|install|-B ?[/~]\S*)(?: |$)"
)
_OTHER_TOOLCHAIN = r" \+\w| --target[ =]|[ =]-Z"
_SET_EVERYWHERE = ("HOME", "PWD", "PATH", "USER", "TMPDIR", "PYTHONPATH")


def obstacle(offer: CheckOffer, project: PackageFolder) -> str:
    """A clause about the first thing that rules the command out, or "" if nothing does."""
    return next(_obstacles(offer, project), "")


def _obstacles(offer: CheckOffer, project: PackageFolder) -> Iterator[str]:
    yield from _of_its_text(offer, project.root)
    route = offer.route
    for step in route.last_steps:
        waits = "--ui" in step.args or ("-w" in step.args and offer.job_of(step) == BUILD)
        if waits or watching_step(["env", *step.env, *step.words], lambda _: None):
            yield f"{_shown(step.text)} watches for changes and never ends"
    for step in route.last_steps:
        yield from _of_a_step(step, offer, project)
    for text in sorted(route.unfollowed):
        if not any(step.text == text and offer.job_of(step) for step in route.steps):
            yield f"gate cannot see into {_shown(text)}"
    yield from _of_environments(offer)
    for name in offer.lacking_builders:
        yield f"it does not run {name} first, and would test an old build"
    for analysis in offer.analyses:
        if analysis.detaches:
            yield "it leaves a program running"
        for name in (name for run in analysis.runs for name in run.wrappers):
            if name in _UNFIT_WRAPPERS:
                yield f"it uses `{name}`"
        for write in analysis.writes:
            if not _is_harmless(write, project):
                yield f"it changes {_shown(normal(write.path).removeprefix(f'{TOP}/'))}"


def _of_environments(offer: CheckOffer) -> Iterator[str]:
    """What suits a machine that is thrown away after the job, and no other."""
    for text in (offer.text, *(script.text for script in offer.route.scripts)):
        if (flag := re.search(_REMAKES, text)) and "--isolated" not in text:
            yield f"`uv run {flag[1]}` would make the project's environment anew"
        if launcher := re.search(_DOWNLOADS, text):
            yield f"`{launcher[0]}` would download and install a tool"
        if "--installpkg" in text:
            yield "it tests a package that CI has built"
    if re.search(r"\btox\b.* -e py$", offer.text) and all(step.condition for step in offer.tests):
        yield "tox may run no test in that environment"
    for step in offer.route.steps:
        if step.program == "hatch" and (named := re.search(r"\brun (?:([\w-]+):)?\w", step.text)):
            texts = (offer.files.text(script.path) for script in offer.route.scripts)
            if any(f"envs.{named[1] or 'default'}.matrix" in text for text in texts):
                yield "hatch would run it for a whole matrix, and download each Python"


def _of_its_text(offer: CheckOffer, root: str) -> Iterator[str]:
    line = offer.line
    if offer.needs:
        yield f"its job has {offer.needs}"
    if offer.has_expression:
        yield "it has an expression that only CI can fill in"
    texts = [line.command, *line.env.values()]
    if not "".join([*texts, line.folder]).replace("\t", "").isprintable():
        yield "it has several lines, or a control character"
    for name in re.findall(r"\$\{?([A-Za-z_]\w*)", " ".join([*texts, line.folder])):
        is_own = name in line.env or re.search(rf"\b{name}(?:=| in )|\{{{name}:?-", line.command)
        if name not in _SET_EVERYWHERE and not is_own:
            yield f"it uses ${name}, which only CI sets"
    folder = normal(os.path.join(root, line.folder))
    if below(folder, root) is None or not os.path.isdir(folder):
        yield f"the project has no folder {_shown(line.folder)}"


def _of_a_step(step: Step, offer: CheckOffer, project: PackageFolder) -> Iterator[str]:
    job, shown = offer.job_of(step), _shown(step.text)
    if step.program in _REMOVERS:
        targets = (joined(step.folder, word) for word in step.args if not word.startswith("-"))
        if not all(_is_output(path, project) for path in targets):
            yield f"{shown} may delete more than a build's output"
    elif step.program in ("pre-commit", "prek", "lefthook"):
        yield f"the hooks that {step.program} runs may rewrite files"
    elif not job and step.text in offer.route.unfollowed:
        yield f"gate cannot see into {shown}"
    elif not job:
        yield f"gate does not know {shown} as a runner, linter or compiler"
    elif re.match(_REACHES_OUT, step.text):
        yield f"{shown} may run or change something else"
    elif work := other_work(step.program, step.args):
        yield f"{_shown(work)} may do more than build and test"
    elif job != GLUE:
        if rewrites(step.program, step.args):
            yield f"{shown} changes files"
        if path := _setting_that_fixes(step, offer.files):
            yield f"{path} makes {shown} rewrite files"
        if step.program == "cargo" and re.search(_OTHER_TOOLCHAIN, f"{step.text} {step.env}"):
            yield f"{shown} needs another toolchain"
    if job == TESTS and re.search(_SITE, " ".join([*step.env, step.text])):
        yield "it is aimed at a live site"
    for variable in step.env if job == TESTS else ():
        name, _, _ = variable.partition("=")
        if re.fullmatch(_UPDATING, variable):
            yield f"{name} makes the tests rewrite what they expect"
        if re.search(_SERVER, variable):
            yield f"{name} names a server"


def _setting_that_fixes(step: Step, files: FileTree) -> str:
    row = CHECKERS.get(checker_of(step.program, step.args))
    if not row or not row.fix_setting or has_option(step.args, row.looks):
        return ""
    manifests = (name for language in LANGUAGES.values() for name in language.manifests)
    names = compile_globs([*row.reads.split(), *manifests, f".{step.program}rc"])
    for path in files.paths():
        is_near = os.path.dirname(path) in upwards(step.folder)
        is_settings = path in step.args or (is_near and first_match(names, path))
        if is_settings and re.search(rf"(?m)^\s*{row.fix_setting}", files.text(path)):
            return path
    return ""


def _is_harmless(write: Write, project: PackageFolder) -> bool:
    if write.path.startswith(("/dev/", "/tmp/")) and ".." not in write.path:
        return True
    path = below(normal(write.path), TOP)
    if not path:
        return False
    is_report = write.kind != "delete" and re.search(r"\.(?:txt|xml|html|lcov|info|tap)$", path)
    return _is_output(path, project) or bool(is_report and path not in project.files)


def _is_output(path: str, project: PackageFolder) -> bool:
    if not re.fullmatch(_OUTPUT, path) or re.search(r"^[/~]|\.\.|\$", path) or is_source(path):
        return False
    stem, wildcard, _ = path.partition("*")
    inside = stem if wildcard and stem else f"{path}/"
    return not any(own == path or own.startswith(inside) for own in project.files)


def _shown(text: str) -> str:
    return f"`{one_line(text, 60)}`"
