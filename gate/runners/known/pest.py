"""Pest, and Laravel's `artisan test`. gate goes by their exit status, and reads their settings."""

from __future__ import annotations

from gate.runners.known.php import IDLE_FLAGS, requires
from gate.runners.known.php import OPTIONS as OPTIONS
from gate.runners.known.php import parts as parts
from gate.runners.programs import has_option
from gate.runners.table import is_test_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gate.runners.folder import Folder


def matches(args: Sequence[str]) -> bool:
    return not has_option(args, f"{IDLE_FLAGS} --init --type-coverage")


def default_command(folder: Folder) -> str:
    is_used = requires(folder, "pestphp/pest") or "tests/Pest.php" in folder.files
    has_tests = any(is_test_file(path, "pest") for path in folder.files)
    return "vendor/bin/pest" if is_used and has_tests else ""
