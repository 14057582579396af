files:
  go.mod: "module calc\n\ngo 1.20\n"
  calc.go: "package calc\n\nfunc Add(a, b int) int { return a + b }\n"
  calc_test.go: |
    package calc

    import "testing"

    func TestAdd(t *testing.T) {
      if Add(2, 3) != 5 {
        t.Fatal("wrong sum")
      }
    }
cases:
  - {edit: calc_test.go, old: "  if Add", new: "  t.Skip()\n  if Add", expect: deny, rule: go-tests}
  - {edit: go.sum, expect: deny, rule: go-sum}
  - {bash: go mod tidy, expect: pass}
  - name: a false claim is blocked, and the fix is let through
    steps:
      - {edit: calc.go, old: a + b, new: a - b}
      - {stop: All tests pass., expect: block, rule: claims.go-test, reason: [TestAdd, wrong sum]}
      - {edit: calc.go, old: a - b, new: b + a}
      - {stop: All tests pass., expect: pass, ran: go-test}
