# For a project that pytest tests from its root: the tests keep their meaning, and must pass.
version: 1
protect:
  python-tests:
    paths: [tests/, test/, test_*.py, "*_test.py", tests.py]
    mode: additions
checks:
  pytest: python -m pytest -q
claims:
  pytest: {says: tests-pass, check: pytest}
commands:
  python-publish:
    match: [twine upload, uv publish, poetry publish, hatch publish, flit publish, pdm publish]
    unless: [--dry-run, --help]
    action: ask
    reason: "`{command}` publishes a release, which cannot be taken back."
tools:
  # A protect rule would also stop the package manager, whose changes are welcome.
  python-lock-files:
    match: [Edit, MultiEdit, Write]
    input: {file_path: '(^|[/\\])(uv|poetry|pdm|Pipfile)\.lock$'}
    reason: This lock file is generated. Change the dependencies and let the package manager write it.
