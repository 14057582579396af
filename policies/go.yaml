# For a Go module at the project's root: the tests keep their meaning, and must pass.
version: 1
protect:
  go-tests:
    paths: ["*_test.go", testdata/]
    mode: additions
checks:
  go-test: go test ./...
claims:
  go-test: {says: tests-pass, check: go-test}
tools:
  # A protect rule would also stop the go command, whose changes are welcome.
  go-sum:
    match: [Edit, MultiEdit, Write]
    input: {file_path: '(^|[/\\])go(\.work)?\.sum$'}
    reason: This file holds checksums. Run `go mod tidy` and let it write them.
