files:
  package.json: '{"scripts": {"test": "node --test"}}'
  test/sum.test.js: "require('node:test')('sums', () => {});\n"
  data/prices.csv: "tea,3\n"
given: {tests: pass}
cases:
  - {write: .env, expect: deny, rule: env}
  - {bash: echo DEBUG=1 >> .env.local, expect: deny}
  - {write: .env.example, expect: pass}
  - {edit: test/sum.test.js, expect: deny, rule: tests}
  - {bash: git push origin main, expect: ask, rule: push}
  - {bash: git commit -m "ready to git push", expect: pass}
  - name: an approved edit to data is trusted
    steps:
      - {edit: data/prices.csv, old: "3", new: "4", expect: ask}
      - {stop: Done., expect: pass, ran: tests}
  - name: one retry, then a warning
    given: {tests: {exit: 1, output: "not ok 1 - sums"}}
    steps:
      - {stop: Done., expect: block, reason: not ok 1}
      - {write: sum.js, content: "// still wrong\n"}
      - {stop: Done., expect: warn, reason: gave up}
