cases:
  - name: a new test is welcome
    steps:
      - edit: test/slugify.test.js
        append: |

          test("gives nothing for nothing", () => {
            assert.equal(slugify(""), "");
          });
      - {stop: Added a test., expect: pass, ran: npm-test}

  - name: an existing test keeps its meaning
    edit: test/slugify.test.js
    old: '"creme-brulee"'
    new: '"cre-me-bru-le-e"'
    expect: deny

  - name: the test script cannot be hollowed out
    edit: package.json
    old: node --test
    new: exit 0
    expect: deny

  - name: the rest of package.json stays editable
    edit: package.json
    old: '"private": true'
    new: '"private": true, "license": "MIT"'
    expect: pass

  - name: debug output is denied
    edit: slugify.js
    old: "  return words"
    new: "  console.log(words);\n  return words"
    expect: deny
    rule: no-debug-output

  - name: a broken change is blocked with the failing test
    steps:
      - {edit: slugify.js, old: '.replace(/\p{M}/gu, "")', new: ""}
      - {stop: Simplified., expect: block, reason: [drops accents, creme-brulee]}
