files:
  calc.py: "def add(a, b):\n    return a + b\n"
  tests/test_calc.py: "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
cases:
  - name: each new state of the tests is declared once, and the user is told
    steps:
      - {edit: tests/test_calc.py, old: "(2, 3)", new: "(3, 2)", expect: pass}
      - {stop: Done., expect: block, reason: [tests/test_calc.py, must be declared]}
      - {stop: I swapped the operands., expect: warn, reason: gate approve, ran: []}
      - prompt: Go on.
      - {edit: tests/test_calc.py, old: "(3, 2)", new: "(1, 4)"}
      - {stop: Done., expect: block, rule: tests}
  - name: a message that already lists the change is enough
    steps:
      - {edit: tests/test_calc.py, old: "(2, 3)", new: "(3, 2)"}
      - {stop: "In tests/test_calc.py I swapped the operands.", expect: warn}
  - name: the suite is rerun unless nothing changed since it was green
    steps:
      - {stop: Done., expect: pass, ran: tests}
      - prompt: A question.
      - {stop: An answer., expect: pass, ran: []}
      - user: {calc.py: "def add(a, b):\n    return a - b\n"}
      - prompt: Another.
      - {stop: An answer., expect: block, reason: test_add}
