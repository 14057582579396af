# For a package with a `test` script: the tests keep their meaning, and must pass.
version: 1
protect:
  node-tests:
    paths:
      - test/
      - tests/
      - __tests__/
      - __snapshots__/
      - "*.test.[jt]s"
      - "*.test.[jt]sx"
      - "*.test.[cm][jt]s"
      - "*.spec.[jt]s"
      - "*.spec.[jt]sx"
      - "*.spec.[cm][jt]s"
    mode: additions
checks:
  npm-test: npm test
claims:
  npm-test: {says: tests-pass, check: npm-test}
commands:
  node-publish:
    match: [npm publish, npm unpublish, pnpm publish, yarn publish, yarn npm publish, bun publish]
    unless: [--dry-run, --help]
    action: ask
    reason: "`{command}` changes a published release, which cannot be taken back."
tools:
  # A protect rule would also stop the package manager, whose changes are welcome.
  node-lock-files:
    match: [Edit, MultiEdit, Write]
    input: {file_path: '(^|[/\\])(package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lock)$'}
    reason: This lock file is generated. Change package.json and let the package manager write it.
