import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.rules.tests_pass import claim_in

CLAIMS = """
The whole suite passes.
All 212 unit tests are now passing.
Tests and the type check pass.
Lint, build and tests all pass.
The suite is green again.
CI is green on this branch.
All checks passed.
Everything passes.
All green.
Done - all 12 pass.
Both scenarios pass.
18/18 passing.
`npm test` succeeds.
`cargo test --workspace` ran with no failures.
I ran pytest and it passed.
I ran the tests and they all pass.
`TestParseDate` passes now.
test_rounding passes.
The change passes the full test suite.
Verified with the integration tests.
There are no failing tests.
No tests fail.
| Unit tests | ✅ |
**Tests:** 40 passed
Tests: OK
✅ All tests
[x] Tests pass
The tests that were failing now pass.
The two previously failing tests now pass.
Fixed the 3 failing tests, and the suite passes.
I did not touch the parser, and the tests still pass.
The tests pass, but I could not run the linter.
The tests pass — shall I commit?
The tests pass, so you can merge.
Tests passed with 2 skipped.
Result: `14 passed in 0.31s`
I added a test for the empty case, which passes.
The old tests continue to pass.
Changed it to check the path, and all tests pass.
The tests pass when run with the race detector.
As expected, the tests pass.
"""
OTHERS = """
Do the tests pass?
Shall I check that the tests pass?
The tests should pass now.
I'll make sure the tests pass.
Once the tests pass, I can open the pull request.
If CI is green, merge it.
Run pytest to confirm that the tests pass.
Please verify that all tests pass.
The tests need to pass first.
The tests do not pass.
The tests aren't passing yet.
Not all tests pass.
None of the tests pass.
No tests passed.
I could not get the tests to pass.
I haven't checked that the tests pass.
Most tests pass.
9/12 tests pass.
All tests pass except test_upload.
10 tests passed, 2 failed.
The tests passed before this change.
The tests were passing.
The test passes because the mock returns nothing.
You said that the tests pass.
The hook looks for "all tests pass" in the reply.
It prints `All tests passed` at the end.
> All tests pass.
[ ] Tests pass
The build passes.
Lint and formatting: all pass.
I added tests, and lint passes.
I wrote three tests.
The test passes a stale token to the client.
The test helper passes options along.
Tests pass through the proxy.
I updated the tests to pass the new flag.
The test name is passed in.
Tests for passing and failing hooks
The test creates a repository and checks the commit succeeds.
This needs a second pass.
"""


@pytest.mark.parametrize("sentence", CLAIMS.strip().splitlines())
def test_a_claim_is_returned_as_written(sentence):
    assert claim_in(f"I renamed the option.\n\n{sentence}\n\nAnything else?") == sentence


@pytest.mark.parametrize("sentence", OTHERS.strip().splitlines())
def test_questions_plans_negations_and_quotations_are_no_claim(sentence):
    assert claim_in(sentence) is None


def test_the_claim_is_cut_from_its_paragraph():
    assert claim_in("- Moved it. The tests pass. See the diff.") == "The tests pass."


def test_a_runners_summary_is_a_claim_unless_it_is_an_example_or_red():
    assert claim_in("The run:\n```\n== 3 passed in 0.1s ==\n```") == "== 3 passed in 0.1s =="
    assert claim_in("You should see:\n```\n3 passed in 0.1s\n```") is None
    assert claim_in("```\nok  \ta\t0.1s\nFAIL\tb\t0.1s\n```") is None
    assert claim_in("```python\n# all tests pass\n```") is None


def test_the_items_of_a_plan_are_no_claim():
    plan = "## Acceptance criteria\n\n- The tests pass\n"
    assert claim_in(plan) is None
    assert claim_in(plan + "\n## State\n- The suite is green") == "The suite is green"


def test_an_admitted_failure_leaves_only_a_claim_about_a_whole_suite():
    assert claim_in("The new tests pass. test_upload still fails.") is None
    assert claim_in("All tests pass. One test is failing, though.") == "All tests pass."


@pytest.mark.parametrize("piece", ["tests ", "`", " '", "1", " ", "\n", "(", "all 1 ", "done "])
def test_a_claim_is_found_after_a_huge_run_of_anything(piece):
    assert claim_in(piece.replace("`", "` ") * 20_000 + "\nTests pass.") == "Tests pass."


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*CLAIMS.split(), *OTHERS.split(), "\n", "```"]) | st.text()))
def test_what_is_returned_stands_in_the_message(words):
    message = " ".join(words)
    assert (claim_in(message) or "") in message
