"""The steps that CI enforces on an ordinary change, and what each needs that only CI has."""

from __future__ import annotations

import re

from gate.paths import joined
from gate.record import Record
from gate.runners.scripts import ci
from gate.settings.formats import data_of
from gate.settings.values import Unreadable, array, dig, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gate.settings.files import FileTree

SERVICES, SECRETS = "services", "secrets"
_GITLAB_FILE = ".gitlab-ci.yml"
_DEEPEST = 4
_MOST_STEPS = 2000
_ON_A_CHANGE = ("pull_request", "pull_request_target", "merge_group")
# Conditions that hold only for a release, a schedule, a label or an earlier failure.
_RARELY = (
    r"(?<!!)(?:startsWith\(github\.ref, *'refs/tags|failure\(\)|cancelled\(\))|\.labels?\b"
    r"|ref_type *== *'tag'|event_name *== *'(?:schedule|release|workflow_dispatch)'"
)
_GITLAB_RARELY = r"""^\W*CI_COMMIT_TAG\b(?! *== *null)|SOURCE *== *["'](?:schedule|web|trigger)"""
_SERVICE_ACTIONS = (
    r"postgres|mysql|mariadb|redis|mongo|rabbitmq|elasticsearch|kafka|localstack|minio"
    r"|compose(?!r)|docker/setup-|kind-action|minikube"
)
_STARTS_A_SERVICE = (
    r"(?:docker|podman)[ -]compose\b.* (?:up|start)\b|(?:docker|podman) run\b.* (?:-d|--detach)\b"
    r"|systemctl start|service \S+ start|services start|pg_ctl|redis-server|\bmongod\b"
    r"|(?:docker|podman)(?:[ -]compose| buildx)? (?:build|pull|load)\b"
)
_IN_THE_BACKGROUND = r"(?ms)[^&]& *$(?!.*^\s*wait\b)"
_ASKS_A_LOCAL_SERVER = (
    r"\b(?:curl|wget|nc|wait-on|wait-for[\w.-]*) .*\b(?:localhost|127\.0\.0\.1)\b"
)
_DEPLOYS = r"(?i)deploy|publish"
_SECRET = r"\$\{\{[^}]*\bsecrets\b"
# Every job has GitHub's own token, and most use it only to download their tools. A token for
# a coverage site serves only the upload, even where the whole workflow is given it.
_USERS_SECRET = rf"{_SECRET}(?!\.(?:GITHUB_TOKEN|CODECOV_|COVERALLS_|CC_TEST_REPORTER_))"
# GitLab keeps secrets in a project's settings, so only a name shows that a variable is one.
_GITLAB_SECRET = r"\$\{?\w*(?:TOKEN|SECRET|PASSWORD|_KEY|CREDENTIALS)"


class CiStep(Record):
    path: str
    job: str
    text: str  # as it is written, with its expressions
    folder: str = ""
    env: dict[str, str] = {}
    needs: str = ""  # SERVICES or SECRETS
    has_matrix: bool = False
    is_special: bool = False  # it runs only on Windows or macOS, or only for a part of the matrix


class CiReader:
    def __init__(self, files: FileTree) -> None:
        self._files = files
        self._left = _MOST_STEPS
        self.broken: list[str] = []
        self.steps: list[CiStep] = []
        for path in files.paths():
            if re.fullmatch(r"\.github/workflows/[^/]+\.ya?ml", path):
                workflow = self._data(path)
                if workflow and not table(workflow, "jobs"):
                    self.broken.append(path)
                if _starts_on_a_change(workflow):
                    self.steps += self._workflow(path, _DEEPEST)
        self.steps += self._pipeline()

    def _data(self, path: str) -> dict[Any, Any]:
        text = self._files.text(path)
        try:
            data = data_of(path, text) or {}
        except Unreadable:
            data = None
        is_binary = not text and self._files.read(path)
        if (is_binary or not isinstance(data, dict)) and path not in self.broken:
            self.broken.append(path)
        return table(data)

    def _workflow(self, path: str, depth: int) -> Iterator[CiStep]:
        workflow = self._data(path)
        for name, job in table(workflow, "jobs").items():
            self._left -= 1
            called = str(dig(job, "uses") or "")
            if not _is_enforced(job) or dig(job, "environment") or self._left < 0:
                continue
            if _follows_a_deployment(job, table(workflow, "jobs")):
                continue
            if called.startswith("./") and depth:
                yield from self._workflow(joined(called), depth - 1)
            else:
                yield from self._job(CiStep(path, str(name), ""), table(job), workflow)

    def _job(self, base: CiStep, job: dict[Any, Any], workflow: dict[Any, Any]) -> Iterator[CiStep]:
        needs = SERVICES if job.get("services") else ""
        shared = table(workflow, "env") | table(job, "container", "env") | table(job, "env")
        if re.search(_USERS_SECRET, str(shared)):
            needs = needs or SECRETS
        for step in self._opened(array(job, "steps"), _DEEPEST):
            action, text = str(step.get("uses", "")), ci.commands_of(step)
            if "checkout" in action and _is_another_project(step):
                return
            if _provides_a_service(text) or re.search(_SERVICE_ACTIONS, action):
                needs = SERVICES
            own = needs or (SECRETS if re.search(_SECRET, f"{step.get('env')} {text}") else "")
            # A step that logs in serves those after it.
            is_upload = re.search(r"(?i)codecov|coveralls|cache", action)
            if not is_upload and re.search(_USERS_SECRET, str(step)):
                needs = needs or SECRETS
            levels = [step, dig(job, "defaults", "run"), dig(workflow, "defaults", "run")]
            is_shell = not re.match(r"python|node|perl|ruby", ci.first_of(levels, "shell"))
            is_written = "run" in step or text != ci.ANYTHING
            if text and is_shell and is_written and _is_enforced(step):
                system = f"{job.get('runs-on')} {step.get('if')}"
                yield base.but(
                    text=text,
                    folder=ci.first_of([step.get("with"), *levels], "working-directory"),
                    env=_texts(shared | table(step, "env")),
                    needs=own,
                    has_matrix=bool(dig(job, "strategy", "matrix")),
                    is_special=bool(re.search(r"(?i)windows|macos|matrix\.\S+ *==", system)),
                )

    def _opened(self, steps: list[Any], depth: int) -> Iterator[dict[Any, Any]]:
        """The steps, with those of the project's own actions in their places."""
        for step in map(table, steps):
            self._left -= 1
            if self._left < 0:
                return
            yield step
            action = str(step.get("uses", ""))
            if action.startswith("./") and depth and _is_enforced(step):
                for name in ("action.yml", "action.yaml"):
                    inside = array(self._data(joined(action, name)), "runs", "steps")
                    for each in self._opened(inside, depth - 1):
                        yield each | {"env": table(step, "env") | table(each, "env")}

    def _pipeline(self) -> Iterator[CiStep]:
        jobs = self._included(_GITLAB_FILE, _DEEPEST)
        # The defaults may also stand at the top of the file.
        defaults = {key: jobs[key] for key in ("services", "before_script") if key in jobs}
        defaults |= table(jobs, "default")
        for name, own in jobs.items():
            inherits = dig(own, "inherit", "default") is not False
            job = (defaults if inherits else {}) | ci.with_templates(own, jobs)
            if str(name).startswith(".") or not job.get("script") or not _runs_on_a_change(job):
                continue
            if _follows_a_deployment(job, jobs):
                continue
            # One shell runs both lists.
            items = [*array(job, "before_script"), *array(job, "script")]
            text = "\n".join(str(line) for item in items for line in array(item))
            env = _texts(table(jobs, "variables") | table(job, "variables"))
            needs = ""
            # A `!reference` is read as nothing.
            if job.get("services", []) != [] or _provides_a_service(text):
                needs = SERVICES
            elif job.keys() & {"secrets", "id_tokens"} or re.search(_GITLAB_SECRET, f"{env}{text}"):
                needs = SECRETS
            is_special = bool(re.search(r"(?i)windows|macos", str(job.get("tags"))))
            has_matrix = bool(dig(job, "parallel", "matrix"))
            yield CiStep(_GITLAB_FILE, str(name), text, "", env, needs, has_matrix, is_special)

    def _included(self, path: str, depth: int) -> dict[Any, Any]:
        own = self._data(path)
        jobs: dict[Any, Any] = {}
        for entry in array(own, "include") if depth else ():
            self._left -= 1
            name = entry if isinstance(entry, str) else dig(entry, "local")
            if isinstance(name, str) and name.endswith((".yml", ".yaml")) and self._left > 0:
                jobs |= self._included(joined(name.lstrip("/")), depth - 1)
        return jobs | own


def starts_a_service(commands: str) -> bool:
    return bool(re.search(_STARTS_A_SERVICE, commands))


def _provides_a_service(commands: str) -> bool:
    """What CI leaves running is there for the steps after it. A daemon shows when it is polled."""
    signs = (_STARTS_A_SERVICE, _IN_THE_BACKGROUND, _ASKS_A_LOCAL_SERVER)
    return any(re.search(sign, commands) for sign in signs)


def _follows_a_deployment(job: Any, jobs: dict[Any, Any]) -> bool:
    """Its tests are aimed at what was deployed. In GitLab, the stages give the order too."""
    stages = array(jobs, "stages")
    stage = dig(job, "stage")
    earlier = stages[: stages.index(stage) + 1] if stage in stages else [stage]
    if any(re.search(_DEPLOYS, str(each)) for each in earlier):
        return True
    for need in array(job, "needs"):
        name = str(dig(need, "job") or need)
        if re.search(_DEPLOYS, name) or dig(jobs, name, "environment"):
            return True
    return False


def _texts(variables: dict[Any, Any]) -> dict[str, str]:
    found = {}
    for name, given in variables.items():
        value = given.get("value") if isinstance(given, dict) else given
        if isinstance(value, str | int | float):
            found[str(name)] = str(value).lower() if isinstance(value, bool) else str(value)
    return found


def _starts_on_a_change(workflow: dict[Any, Any]) -> bool:
    events = ci.events_of(workflow)
    names = list(events) if isinstance(events, dict) else array(events)
    filters = table(events, "push").keys()
    only_tags = "tags" in filters and filters.isdisjoint({"branches", "branches-ignore"})
    if array(events, "pull_request", "types") in (["closed"], ["labeled"]):
        names.remove("pull_request")
    return any(name in names for name in _ON_A_CHANGE) or ("push" in names and not only_tags)


def _is_enforced(step: Any) -> bool:
    alternatives = str(dig(step, "if")).split("||")
    return not ci.github_excuse(step) and not all(re.search(_RARELY, a) for a in alternatives)


def _is_another_project(checkout: dict[Any, Any]) -> bool:
    """A job that tests a dependent project checks it out in the place of this one."""
    repository = str(dig(checkout, "with", "repository") or "github.")
    return "github." not in repository and not dig(checkout, "with", "path")


def _runs_on_a_change(job: dict[Any, Any]) -> bool:
    if ci.gitlab_excuse(job) or job.get("environment"):
        return False
    only = array(job, "only", "refs") or array(job, "only")
    if only and all(each in ("tags", "schedules", "web", "triggers") for each in only):
        return False
    rules = [rule for rule in array(job, "rules") if dig(rule, "when") not in ("never", "manual")]
    return not rules or not all(re.search(_GITLAB_RARELY, str(dig(r, "if"))) for r in rules)
