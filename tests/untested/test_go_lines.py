"""Which changed lines of Go ran, under the real `go test`."""

import pytest

from tests.untested.turns import items, play, start

pytestmark = pytest.mark.slow

SHOP = {
    "go.mod": "module example.invalid/shop\n\ngo 1.19\n",
    "price/price.go": "package price\n\nfunc Total() int { return 3 }\n",
    "price/price_test.go": """\
        package price

        import "testing"

        func TestTotal(t *testing.T) {
            if Total() != 3 {
                t.Fatal()
            }
        }
        """,
}
FUNCTIONS = """+
    func Net(gross int) int {
        if gross < 0 {
            return 0
        }
        return gross / 2
    }

    func Rebate(gross int) int { return gross / 10 }
    """
TEST_NET = "+\nfunc TestNet(t *testing.T) {\n\tif Net(4) != 2 {\n\t\tt.Fatal()\n\t}\n}\n"
EDITS = {"price/price.go": FUNCTIONS, "price/price_test.go": TEST_NET}
UNRUN = ["price/price.go:7 Net never ran", "price/price.go:12 Rebate never ran"]
FROM_ELSEWHERE = {
    "cart/cart_test.go": """\
        package cart

        import (
            "testing"

            "example.invalid/shop/price"
        )

        func TestRebate(t *testing.T) {
            if price.Rebate(10) != 1 {
                t.Fatal()
            }
        }
        """
}


def project(make_world, check="go test ./...", more=None):
    return start(make_world, check, SHOP | (more or {}), needs=["go"])


def test_only_what_no_test_reaches_is_named(make_world):
    reply = play(project(make_world), EDITS)
    assert items(reply) == UNRUN
    assert reply.notice.startswith("gate: tests pass (2, 1 new).\n")


@pytest.mark.parametrize("flags", ["", "-coverprofile=c.out -coverpkg=./..."])
def test_a_line_that_another_packages_test_ran_has_run(make_world, flags):
    world = project(make_world, f"go test {flags} ./...")
    assert items(play(world, EDITS | FROM_ELSEWHERE)) == UNRUN[:1]


@pytest.mark.parametrize("flags", ["-cover", "-coverprofile c.out"])
def test_the_projects_own_coverage_is_unchanged(make_world, flags):
    check = (
        f"go test {flags} ./... | tee said.out && grep -q 'coverage: 60.0% of statements$' said.out"
    )
    assert items(play(project(make_world, check), EDITS)) == UNRUN


def test_a_profile_that_counts_only_each_packages_own_tests_names_nothing(make_world):
    reply = play(project(make_world, "go test -coverprofile=c.out ./..."), EDITS | FROM_ELSEWHERE)
    reply.is_("warn", "cannot know which lines ran in price/price.go", never="never ran")


def test_a_new_package_that_nothing_imports_and_a_file_for_another_system(make_world):
    code = "package {}\n\nfunc A() int {{ return 1 }}\n\nfunc B() int {{ return 2 }}\n"
    edits = {"mail/mail.go": code.format("mail"), "price/a_plan9.go": code.format("price")}
    assert items(play(project(make_world), edits)) == ["mail/mail.go never ran: no test loads it"]


@pytest.mark.parametrize(("program", "named"), [('"git"', UNRUN), ("os.Args[0]", [])])
def test_tests_that_may_start_the_projects_program(make_world, program, named):
    test = (
        'package price\n\nimport (\n"os"\n"os/exec"\n"testing"\n)\n\n'
        f'func TestRun(t *testing.T) {{ t.Log(os.Args, exec.Command({program}, "-h").Run()) }}\n'
    )
    reply = play(project(make_world, more={"price/run_test.go": test}), EDITS)
    assert (items(reply), "cannot know" in reply.notice) == (named, not named)


def test_a_new_test_behind_a_build_tag_did_not_run(make_world):
    test = '//go:build e2e\n\npackage price\n\nimport "testing"\n' + TEST_NET[1:].replace(
        "Net(4)", "Total()"
    )
    reply = play(project(make_world), {"price/net_test.go": test})
    assert items(reply) == ["price/net_test.go:7 TestNet did not run in any check"]
