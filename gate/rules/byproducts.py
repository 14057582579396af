"""Tells what a test run may leave behind from what somebody wrote."""

from __future__ import annotations

from gate.rules.harness.paths import may_steer

_SOURCE_ENDINGS = frozenset((
    "py", "pyi", "pyc", "pyx", "pth", "so", "pyd", "ipynb", "js", "jsx", "mjs", "cjs", "ts", "tsx",
    "mts", "cts", "vue", "svelte", "go", "rs", "c", "h", "cc", "cpp", "hpp", "cs", "java", "kt",
    "scala", "swift", "rb", "php", "lua", "pl", "ex", "exs", "sh", "bash", "bats", "ps1", "sql",
    "feature", "toml", "ini", "cfg", "yaml", "yml",
))  # fmt: skip


def is_source(path: str) -> bool:
    return path.rpartition(".")[2].lower() in _SOURCE_ENDINGS or may_steer(path)


def is_recorded_output(path: str) -> bool:
    """A runner may create such a file, but from then on it says what the tests expect."""
    return path.endswith((".snap", ".ambr", ".golden", ".snapshot")) or "snapshots" in path
