"""How PHPUnit and Pest choose their tests, which is by the same flags and the same file."""

from __future__ import annotations

from gate.paths import joined
from gate.runners.table import RUNNERS
from gate.runners.vocabulary import PATH, Vocabulary
from gate.settings.values import dig, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gate.runners.folder import Folder
    from gate.runners.options import RunOptions
    from gate.runners.scripts.steps import Step
    from gate.settings.files import FileTree

IDLE_FLAGS = "--list-tests --list-suites --list-groups --list-tests-xml --migrate-configuration"

OPTIONS = Vocabulary(
    valued="--log-junit --log-teamcity --coverage-clover --coverage-html --coverage-xml "
    "--coverage-cobertura --coverage-php --order-by --cache-directory --random-order-seed -d",
    shown="colors testdox teamcity -v verbose debug display-* no-progress log-* columns compact",
    harmless="PATH=test coverage* no-coverage order-by random-order* stop-on-* *cache* parallel -d",
    stricter="strict-* disallow-*",
    selects="directory",
    excludes="exclude",
    filters="filter group testsuite covers uses",
    drops="exclude-group exclude-filter exclude-testsuite",
    narrows=f"{IDLE_FLAGS} --dirty --todos --retry --update-snapshots --version --help",
    widens="fail-on-*",
    configs="-c --configuration",
    preloads="bootstrap",
)


def requires(folder: Folder, package: str) -> bool:
    return f'"{package}"' in folder.text("composer.json")


def parts(step: Step, given: RunOptions, files: FileTree) -> Iterator[RunOptions]:
    """One for each suite, since what one suite excludes another may run."""
    from gate.settings.xml_data import elements, text_in

    named = joined(step.folder, *given.values(OPTIONS.configs)[-1:])
    paths = [joined(named, name) for name in RUNNERS[step.runner].config_files]
    path = named if ".xml" in named else next(filter(files.text, paths), "")
    config = table(files.data(path), "phpunit") if path else {}
    run = _with_limits(given.from_file(path, "PHPUnit's configuration"), config)
    suites = elements(config, "testsuites", "testsuite") + elements(config, "testsuite")
    if not suites or set(given.values(PATH)) - {"test"}:  # A path takes the place of the suites.
        yield run
        return
    for suite in suites:
        own = run.but(folder=path.rpartition("/")[0])
        for tag in ("directory", "file"):
            for each in elements(suite, tag):
                glob = f"./{text_in(each)}"
                if tag == "directory":
                    start, end = dig(each, "@prefix") or "", dig(each, "@suffix") or "Test.php"
                    glob += f"/**/{start}*{end}"
                own = own.with_setting("directory", glob, f"<{tag}>{text_in(each)}")
        for each in map(text_in, elements(suite, "exclude")):
            own = own.with_setting("exclude", f"./{each}", f"<exclude>{each}")
        yield own.but(is_empty=not own.values("directory"))


def _with_limits(run: RunOptions, config: dict[str, Any]) -> RunOptions:
    from gate.settings.xml_data import elements, text_in

    for tag, name in (("include", "group"), ("exclude", "exclude-group")):
        for group in map(text_in, elements(config, "groups", tag, "group")):
            run = run.with_setting(name, group, f"<{tag}><group>{group}")
    if suite := config.get("@defaultTestSuite"):
        run = run.with_setting("testsuite", suite, f"defaultTestSuite = {suite}")
    attributes = {key[1:]: value for key, value in config.items() if key.startswith("@")}
    kept = {k: v for k, v in attributes.items() if k == "bootstrap" or k.startswith("failOn")}
    return run.with_settings(kept)
