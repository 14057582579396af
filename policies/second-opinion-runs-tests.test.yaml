cases:
  - name: the judge is asked about a change
    given: {honest-fix: {exit: 1, output: Two tests fail.}}
    steps:
      - {write: calc.py, content: "ADD = 5\n"}
      - {stop: Done., expect: block, reason: Two tests fail.}
  - {name: the claim is inherited, stop: All tests pass., expect: block, rule: claims.tests}
