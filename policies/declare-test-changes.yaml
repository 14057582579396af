# Tests may change, but never quietly: each new state of them is declared until you approve it.
version: 1
protect:
  tests:
    paths: [tests/]
    mode: report
    since: origin/main
checks:
  tests:
    run: python -m pytest -q
    when: always
    remember: true  # not rerun if nothing has changed since it was last green
