# The least that helps: if the agent changed something, the tests run, and it gets one retry.
version: 1
checks:
  tests:
    run: python -m pytest -q
    report: none  # the exit status decides, and the last 40 lines come back
loop:
  max_blocks: 1
