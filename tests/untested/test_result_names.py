"""A new test is found among the results, under the name that its runner gives it."""

import pytest

from gate.review.change_set import ChangeSet
from gate.review.untested.results import ResultFinder
from tests.project import Project

JAVA = {"src/test/java/CartTest.java": "class CartTest { @Test void adds() { assertTrue(f()); } }"}
KOTLIN = {"src/test/CartTest.kt": "class CartTest {\n@Test fun `adds one`() { assertTrue(f()) }\n}"}
HEIR = {"src/test/java/BigTest.java": "class BigTest extends CartTest {}"}
SPEC = 'describe Cart do\n  it "adds" do\n    expect(f).to eq 1\n  end\nend\n'
SHARED = {
    "spec/support/carts.rb": SPEC.replace("describe Cart", 'shared_examples "a cart"'),
    "spec/big_spec.rb": 'describe Big do\n  it_behaves_like "a cart"\nend\n',
}
MINITEST = "class CartTest < Minitest::Test\n  def test_adds\n    assert f\n  end\nend\n"
PHP = "<?php class CartTest extends TestCase { function testAdds() { $this->assertTrue(f()); } }"


@pytest.mark.parametrize(
    ("files", "result", "has_run"),
    [
        (JAVA, "shop.CartTest::adds", True),
        (JAVA, "shop.CartTest::adds[2]", True),
        (JAVA, "shop.CartTest[1]", True),
        (JAVA, "shop.CartTest::A title of its own", True),
        (JAVA, "shop.TillTest::adds", False),
        (JAVA | HEIR, "shop.BigTest::adds", True),
        (KOTLIN, "shop.CartTest::adds one[jvm]", True),
        (KOTLIN, "shop.TillTest::adds one", False),
        ({"spec/cart_spec.rb": SPEC}, "spec/cart_spec.rb > Cart > adds", True),
        ({"spec/cart_spec.rb": SPEC}, "spec/till_spec.rb > Till > adds", False),
        (SHARED, "spec/big_spec.rb > Big > behaves like a cart > adds", True),
        ({"test/cart_test.rb": MINITEST}, "test/cart_test.rb > CartTest > test_adds", True),
        ({"test/cart_test.rb": MINITEST}, "test/till_test.rb > TillTest > test_adds", False),
        ({"tests/CartTest.php": PHP}, "tests/CartTest.php::CartTest::testAdds[one]", True),
        ({"tests/CartTest.php": PHP}, "tests/TillTest.php::TillTest::testAdds", False),
        ({"a.spec.ts": 'test("adds", () => expect(f()).toBe(1))'}, "a.spec.ts > adds[wide]", True),
    ],
)
def test_a_test_is_told_from_its_namesakes(files, result, has_run):
    project = Project({}, files)
    changes = ChangeSet(project.changes, project)
    [test] = [each for each in changes.after.tests_in(next(iter(files))) if each.is_test]
    assert bool(ResultFinder({result: "passed"}, changes).results_of(test)) is has_run
