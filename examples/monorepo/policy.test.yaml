x-break-api: &break-api {edit: api/prices.py, old: " + 50", new: ""}
x-break-web: &break-web {edit: web/money.js, old: '.padStart(2, "0")', new: ""}

cases:
  - {name: tests keep their meaning, bash: rm -r web/test, expect: deny, rule: tests}

  - name: only the package that changed is checked
    steps:
      - {edit: web/money.js, old: Math.floor, new: Math.trunc}
      - {stop: Done., expect: pass, ran: web}

  - name: a change outside both packages runs nothing
    steps:
      - {write: NOTES.md, content: "Prices include tax.\n"}
      - {stop: Done., expect: pass, ran: []}

  - name: both failures come in one reason
    steps:
      - *break-api
      - *break-web
      - stop: Done.
        expect: block
        ran: [api, web]
        reason: [test_half_a_cent_rounds_up, pads the cents]

  - name: a push waits for green
    steps:
      - *break-api
      - {bash: git push, expect: deny, rule: api}
      - {edit: api/prices.py, old: ") // 100", new: " + 50) // 100"}
      - {bash: git push, expect: pass, ran: api}
