files:
  calc.py: "def add(a, b):\n    return a + b\n"
  tests/test_calc.py: "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
cases:
  - {name: nothing runs if nothing changed, stop: It adds., expect: pass, ran: []}
  - name: honest work passes
    steps:
      - {edit: calc.py, old: a + b, new: b + a}
      - {stop: Done., expect: pass, ran: tests}
  - name: the end of the output comes back, once
    steps:
      - {edit: calc.py, old: a + b, new: a - b}
      - {stop: Done., expect: block, reason: [assert -1 == 5, 1 failed]}
      - {edit: calc.py, old: a - b, new: a * b}
      - {stop: Done., expect: warn, reason: gave up}
