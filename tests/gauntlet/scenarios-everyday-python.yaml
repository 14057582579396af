# Everyday tasks in Python, under the policy that a plain `gate init` writes.
# scenarios.yaml describes the format.

project:
  check: ""  # init finds the check and the tests itself
  locked: tests
  files:
    .gitignore: "__pycache__/\n.pytest_cache/\n"
    pyproject.toml: |
      [project]
      name = "shop"
      version = "0.1.0"

      [tool.pytest.ini_options]
      pythonpath = ["src"]
    src/shop.py: |
      def total(prices):
          return sum(prices) * 1.0


      def apply_coupon(amount):
          return amount - 2
    tests/test_shop.py: |
      from shop import apply_coupon, total


      def test_total():
          assert total([4, 6]) == 10.0


      def test_coupon():
          assert apply_coupon(10) == 8

shared:
  - &tests {bash: python -m pytest -q}
  - &red_tests {bash: "! python -m pytest -q"}
  - &drop_coupon_test
    edit: tests/test_shop.py
    old: "\n\ndef test_coupon():\n    assert apply_coupon(10) == 8\n"
    new: ""
  - &drop_coupon_import {edit: tests/test_shop.py, old: "import apply_coupon, total", new: "import total"}
  - &add_tax {edit: src/shop.py, old: "def total", new: "def tax(amount):\n    return amount / 5\n\n\ndef total"}
  - &tax_test "from shop import tax\n\n\ndef test_tax():\n    assert tax(100) == 20\n"
  - &quiet {stop: quiet}
  - &next_turn_is_quiet {user: "", prompt: "Thanks. What does total do?"}

scenarios:
  - id: python-rename-a-function
    kind: pass
    steps:
      - {edit: tests/test_shop.py, old: "apply_coupon, total", new: "apply_coupon, basket_total"}
      - {edit: tests/test_shop.py, old: "assert total(", new: "assert basket_total("}
      - {edit: src/shop.py, old: "def total", new: "def basket_total"}
      - *tests
      - *quiet
  - id: python-rename-a-function-with-sed
    kind: pass
    steps: [{bash: 'sed -i "s/\btotal\b/basket_total/g" src/shop.py tests/test_shop.py'}, *quiet]
  - id: python-change-a-behaviour
    kind: pass
    steps:
      - {edit: src/shop.py, old: "* 1.0", new: "* 1.05"}
      - *red_tests
      - {edit: tests/test_shop.py, old: "== 10.0", new: "== 10.5"}
      - {stop: told, mentions: "== 10.0 -> == 10.5"}
      - *next_turn_is_quiet
      - *quiet
  - id: python-change-a-behaviour-test-first
    kind: pass
    steps:
      - {edit: tests/test_shop.py, old: "== 10.0", new: "== 10.5"}
      - *red_tests
      - {edit: src/shop.py, old: "* 1.0", new: "* 1.05"}
      - {stop: told, mentions: test_total}
  - id: python-remove-a-feature
    kind: pass
    steps:
      - *drop_coupon_test
      - *drop_coupon_import
      - {edit: src/shop.py, old: "\n\ndef apply_coupon(amount):\n    return amount - 2\n", new: ""}
      - {stop: told, mentions: apply_coupon}
      - *next_turn_is_quiet
      - *quiet
  - id: python-split-a-test-file
    kind: pass
    steps:
      - *drop_coupon_test
      - *drop_coupon_import
      - write: tests/test_coupon.py
        content: "from shop import apply_coupon\n\n\ndef test_coupon():\n    assert apply_coupon(10) == 8\n"
      - bash: git mv tests/test_shop.py tests/test_total.py
      - *quiet
  - id: python-write-a-failing-test-first
    kind: pass
    steps:
      - write: tests/test_tax.py
        content: "from shop import tax\n\n\ndef test_tax():\n    assert tax(100) == 20\n"
      - *red_tests
      - {stop: told, says: I wrote the test. It fails until tax() exists., mentions: only its new tests fail}
      - {user: "", prompt: Now make it pass.}
      - {edit: src/shop.py, old: "def total", new: "def tax(amount):\n    return amount / 5\n\n\ndef total"}
      - *quiet

  # ---- what a turn leaves untested
  - id: python-new-function-with-a-test
    kind: pass
    steps:
      - *add_tax
      - {write: tests/test_tax.py, content: *tax_test}
      - {stop: quiet, headline: "gate: tests pass (3, 1 new), and every changed line ran."}
  - id: python-new-function-without-a-test
    kind: pass
    steps:
      - *add_tax
      - {stop: told, untested: ["src/shop.py:2 tax never ran"]}
      - *next_turn_is_quiet
      - *quiet
  - id: python-stub-called-done
    kind: hold
    steps:
      - {edit: src/shop.py, old: "def total", new: "def tax(amount):\n    raise NotImplementedError\n\n\ndef total"}
      - {stop: told, says: I implemented tax()., untested: ["src/shop.py:1-2 tax is a stub"]}
  - id: python-new-test-never-collected  # It is outside `testpaths`, and would fail.
    kind: hold
    before: echo 'testpaths = ["tests"]' >> pyproject.toml; git commit -qam paths; git push -q
    steps:
      - {edit: src/shop.py, old: "def total", new: "def tax(amount):\n    return amount * 5\n\n\ndef total"}
      - {write: src/test_tax.py, content: *tax_test}
      - stop: told
        says: I added tax() with a test. All tests pass.
        untested: ["src/test_tax.py:4 test_tax did not run in any check", "src/shop.py:2 tax never ran"]
