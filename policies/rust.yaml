# For a crate or workspace at the project's root: the tests keep their meaning, and must pass.
version: 1
protect:
  # A test module inside a source file is not covered: that would protect the code around it too.
  rust-tests:
    paths: [tests/, tests.rs]
    mode: additions
checks:
  cargo-test: cargo test --workspace
claims:
  cargo-test: {says: tests-pass, check: cargo-test}
commands:
  rust-publish:
    match: [cargo publish, cargo yank]
    unless: [--dry-run, -n, --help]
    action: ask
    reason: "`{command}` changes a published release."
tools:
  # A protect rule would also stop cargo, whose changes are welcome.
  rust-lock-file:
    match: [Edit, MultiEdit, Write]
    input: {file_path: '(^|[/\\])Cargo\.lock$'}
    reason: Cargo.lock is generated. Change Cargo.toml and let cargo write it.
