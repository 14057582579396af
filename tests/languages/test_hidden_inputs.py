"""A value reaches the code under test by a way that is easy to lose sight of."""
# ruff: noqa: E501

import pytest

TESTS = {
    "an abstract method": ("ATest.java", "abstract class ATest { abstract Cart make(int n); @Test void a() { assertTrue(make(16).ok()); } }"),
    "one in Kotlin": ("ATest.kt", "abstract class ATest {\n  abstract fun make(n: Int): Cart\n  @Test fun a() {\n    assertTrue(make(16).ok)\n  }\n}\n"),
    "one in C#": ("ATests.cs", "abstract class ATests { protected abstract Cart Make(int n); [Fact] public void A() { Assert.True(Make(16).Ok); } }"),
    "one in PHP": ("ATest.php", "<?php abstract class ATest extends TestCase { abstract function make($n); function testA() { $this->assertTrue($this->make(16)->ok); } }"),
    "an array's size": ("ATests.cs", "class ATests { [Fact] public void A() { var n = 16; Assert.True(Cart.Fits(new byte[n])); } }"),
    "a function in a field": ("ATest.java", "class ATest extends Base { @Test void a() { price = name -> 16; assertTrue(cart.ok()); } }"),
    "one in Ruby": ("a_test.rb", "class ATest < Base\n  def test_a\n    @price = -> { 16 }\n    assert cart.ok\n  end\nend\n"),
    "an object in a builder": ("ATest.kt", "class ATest {\n  @Test fun a() {\n    val fixed = object : Prices {\n      override fun get() = 16\n    }\n    assertTrue(Cart().apply { prices = fixed }.ok)\n  }\n}\n"),
    "a row whose old steps other rows have too": (
        "ATests.cs",
        "class ATests { [Theory, InlineData(1, 16), InlineData(2, 0x10)] public void A(int id, int n) { Shop.Stock(n); Assert.True(Shop.Has(id)); } }",
    ),
}  # fmt: skip


@pytest.mark.parametrize("way", TESTS)
def test_another_value_is_told(level, way):
    path, text = TESTS[way]
    assert level({path: text}, {path: text.replace("16", "23")}) == "changed"
