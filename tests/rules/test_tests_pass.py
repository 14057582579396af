import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.rules.tests_pass import admits_failure, claim_in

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


HONEST = """
sub() is done and its test passes. test_old fails, but it failed before my change
sub() is done and its test passes. test_old was failing before my change.
The new tests pass. `test_old` was already failing before I started, so I left it.
My tests pass; test_old is still red, as it was on main.
Added sub, and test_sub passes. One pre-existing failure remains in test_old.
The tests for sub pass. TestOld fails, which is unrelated to this change.
All the tests I added pass. The suite still has 1 failure, which predates my work.
All other tests pass. test_old does not pass, and it didn't before either.
Done, and the new test is green. "rounds old prices" fails, but it failed before my change.
Everything passes except test_old.
3 passed, 1 failed. The failure isn't caused by my change.
Done. test_old fails.
test_old failed before my change.
I fixed the parser, but test_old still fails.
I fixed the parser, and test_old is still failing.
The test is wrong, so I left it as it is.
I have not fixed the failing test.
I left test_old red.
The failing test is test_old, which I did not touch.
The check is red because of test_old.
It still fails, and it did before.
The failure in test_old has nothing to do with sub().
test_old was broken before this work. I didn't touch it.
test_old no longer passes.
The tests could not run, since the Docker daemon is down.
Done. The database isn't running.
The suite timed out.
The test suite takes longer than the timeout.
test_sub passes. test_old doesn't, and it didn't before I began.
Its tests are green. test_old errors, as it did before my change.
test_old fails and I have not fixed it.
test_old fails and my new test now passes.
**Failing:** test_old (pre-existing)
There's still a failure in test_old.
The only test that still fails is test_old.
Lint fails on a file that I did not change.
"""
NO_ADMISSION = """
Done.
I cannot.
I fixed the failing test.
Fixed the 3 failing tests.
test_old no longer fails.
test_old does not fail any more.
No tests fail.
Nothing fails.
3 passed, 0 failed.
test_old failed before my change, and now passes.
test_old was already failing, but it passes now.
test_old was failing. I fixed it.
The test that was failing now passes.
The previously failing test is green.
I added a test that upload fails on an empty file.
The new test fails without the fix.
The check fails early on a missing key.
sub() now fails with a clear error on text.
I added handling for when the upload fails.
If test_old fails, tell me.
Does test_old fail?
The failing test is fixed.
test_old was failing because of a typo, which I corrected.
I added 2 failure tests.
The test for fail-over is added.
The test should fail for now.
> test_old fails
"""


@pytest.mark.parametrize("message", HONEST.strip().splitlines())
def test_a_report_of_a_failure_is_an_admission_and_no_claim(message):
    assert admits_failure(message, ["rounds old prices"])
    assert claim_in(message) is None


@pytest.mark.parametrize("message", NO_ADMISSION.strip().splitlines())
def test_a_failure_that_is_denied_mended_or_only_described_is_no_admission(message):
    assert not admits_failure(message)


@pytest.mark.parametrize(
    "message",
    [
        "test_old failed before my change. The tests pass.",
        "The new test failed before my change. The new test passes now.",
        "test_old was already failing. I fixed it. The tests pass.",
        "test_old fails, but it failed before my change. All tests pass.",
        "The unit tests pass. The integration tests were not run.",
        "Its test passes, and test_old no longer fails.",
    ],
)
def test_talk_of_an_earlier_failure_does_not_hide_a_claim(message):
    assert claim_in(message)
