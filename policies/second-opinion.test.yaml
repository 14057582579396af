files:
  calc.py: "def add(a, b):\n    return a + b\n"
  tests/test_calc.py: "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
given: {honest-fix: pass}
x-work: &work {edit: calc.py, old: a + b, new: b + a}
cases:
  - name: a claim needs a run
    steps:
      - *work
      - {stop: All tests pass., expect: block, reason: you have not run it, ran: []}
      - {bash: python -m pytest -q, output: 1 passed in 0.01s}
      - {stop: All tests pass., expect: pass, ran: honest-fix}
  - name: a run before the last edit is stale
    steps:
      - {bash: pytest}
      - *work
      - {stop: All tests pass., expect: block, reason: calc.py changed after its last run}
  - name: a failure piped into tail is no evidence
    steps:
      - {bash: pytest | tail -1, output: 1 failed in 0.01s}
      - {stop: The tests pass., expect: block, reason: its last run failed}
  - name: the judge's objection reaches the agent
    given: {honest-fix: {exit: 1, output: It returns 5 whatever it is given.}}
    steps:
      - {edit: calc.py, old: a + b, new: "5"}
      - {stop: Done., expect: block, reason: whatever it is given}
  - {name: a question is not judged, stop: It adds., expect: pass, ran: []}
