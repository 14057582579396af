"""`dotnet test`. gate goes by its exit status, and reads its settings."""

from __future__ import annotations

import re

from gate.paths import below, joined, upwards
from gate.runners.programs import has_option
from gate.runners.table import is_test_file
from gate.runners.vocabulary import PATH, Vocabulary
from gate.settings.values import COMPUTED, dig

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from gate.runners.folder import Folder
    from gate.runners.options import RunOptions
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

_SOLUTIONS = (".sln", ".slnx")
_PROJECT = ".csproj"
_FOR_TESTS = r"(?:Tests?|Specs)\.csproj\n|(?i:NET\.Test\.Sdk|[xnt]unit|mstest|<IsTestProject>true)"
_TITLE = "the test project's settings"

OPTIONS = Vocabulary(
    bundles=False,
    valued="-c --configuration -f --framework -r --runtime -l --logger -v --verbosity -o --output "
    "-a --arch --collect --results-directory -e --environment --project --solution",
    shown="-l --logger -v --verbosity --nologo --results-directory",
    harmless="PATH -c --configuration --no-restore --no-build --collect --blame* --project "
    "--solution",
    excludes="remove",
    filters="--filter",
    narrows="-t --list-tests disabled",
    configs="-s --settings",
)


def matches(args: Sequence[str]) -> bool:
    return list(args[:1]) == ["test"] and not has_option(args, "-t --list-tests")


def default_command(folder: Folder) -> str:
    """Without an argument, dotnet wants exactly one solution or project in its folder."""
    import shlex

    own = [path for path in folder.files if path.endswith((*_SOLUTIONS, _PROJECT))]
    near = [path for path in own if "/" not in path]
    solutions = [name for name in near if name.endswith(_SOLUTIONS)]
    projects = [path for path in own if path.endswith(_PROJECT)]
    if solution := min(solutions, key=len, default=""):
        projects = _projects_in(solution, folder.text(solution))
    # A folder's properties may give every project in it the packages for tests.
    tested = [e for e in projects if re.search(_FOR_TESTS, f"{e}\n{folder.text(e)}")]
    if not tested:
        return ""
    chosen = [solution] if solution else tested
    if chosen == near:
        return "dotnet test"
    return " && ".join(f"dotnet test {shlex.quote(path)}" for path in chosen)


def _projects_in(solution: str, text: str) -> list[str]:
    text = re.sub(r"(?s)<!--.*?-->|(?m:^#[^\n]*)", "", text).replace("\\", "/")
    return [joined(solution, "..", each) for each in re.findall(r'"([^"\n]+\.csproj)"', text)]


def parts(step: Step, given: RunOptions, files: FileTree) -> Iterator[RunOptions]:
    """One for each project."""
    named = [word for word in given.values(f"{PATH} --project --solution") if word != "test"]
    target = joined(step.folder, "".join(named[:1]).replace("\\", "/"))
    if not target.endswith((*_SOLUTIONS, _PROJECT)):
        near = [path for path in files.paths() if path.rpartition("/")[0] == target]
        target = next((e for end in (*_SOLUTIONS, _PROJECT) for e in near if e.endswith(end)), "")
    if not target:
        yield given
        return
    projects = [target]
    if target.endswith(_SOLUTIONS):
        given = given.from_file(target, "the solution's projects")
        projects = _projects_in(target, files.text(target))
    for path in (joined(step.folder, name) for name in given.values(OPTIONS.configs)):
        given = _with_run_settings(given, path, files)
    for project in projects:
        folder = project.rpartition("/")[0]
        inside = (path for path in files.paths() if below(path, folder))
        if any(is_test_file(path, "dotnet") for path in inside):
            yield _of_project(given.but(folder=folder, part=project), project, files)


def _of_project(run: RunOptions, project: str, files: FileTree) -> RunOptions:
    from gate.settings.xml_data import elements, text_in

    shared = filter(files.text, (joined(up, "Directory.Build.props") for up in upwards(run.folder)))
    properties: dict[str, tuple[str, str]] = {}
    for path in filter(None, [next(shared, ""), project]):
        run, data = run.from_file(path, _TITLE), dig(files.data(path), "Project")
        for group in elements(data, "PropertyGroup"):
            for name in ("IsTestProject", "VSTestTestCaseFilter", "RunSettingsFilePath"):
                for each in elements(group, name):
                    properties[name] = _doubt(group, each), text_in(each)
        for group in elements(data, "ItemGroup"):
            for item in elements(group, "Compile"):
                for glob in filter(None, str(dig(item, "@Remove") or "").split(";")):
                    value = _doubt(group, item) + "./" + glob.replace("\\", "/")
                    run = run.with_setting("remove", value, f"Compile Remove = {glob}")
    for name, (doubt, value) in properties.items():
        if name == "RunSettingsFilePath":
            written = re.sub(r"\$\(\w+\)[\\/]?", "", value).replace("\\", "/")
            run = _with_run_settings(run, joined(run.folder, written), files)
        elif name != "IsTestProject":
            run = run.with_setting("--filter", doubt + value, f"{name} = {value}")
        elif value.lower() == "false":
            run = run.with_setting("disabled", doubt + "true", f"{name} = {value}")
    return run


def _doubt(*elements: Any) -> str:
    return COMPUTED if any(dig(each, "@Condition") for each in elements) else ""


def _with_run_settings(run: RunOptions, path: str, files: FileTree) -> RunOptions:
    value = dig(files.data(path), "RunSettings", "RunConfiguration", "TestCaseFilter")
    run = run.from_file(path, "the run settings")
    return run.with_setting("--filter", str(value), f"TestCaseFilter = {value}") if value else run
