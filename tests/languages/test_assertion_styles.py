"""One assertion takes the place of another, in each library's own words."""
# ruff: noqa: E501

import pytest

FILES = {
    "java": ("ATest.java", "import org.junit.jupiter.api.*;\nclass ATest { @Test void a() { var c = new Cart(); BODY; } }"),
    "kotlin": ("ATest.kt", "class ATest {\n  @Test fun a() {\n    val c = Cart()\n    BODY\n  }\n}\n"),
    "csharp": ("ATests.cs", "public class ATests { [Fact] public void A() { var c = new Cart(); BODY; } }"),
    "ruby": ("a_spec.rb", "describe Cart do\n  it do\n    c = Cart.new\n    BODY\n  end\nend\n"),
    "php": ("ATest.php", "<?php class ATest extends TestCase { function testA() { $c = new Cart(); BODY; } }"),
}  # fmt: skip
# The two may stand for each other.
SAME = {
    "java": [
        ("assertEquals(0, c.ids().size())", "assertTrue(c.ids().isEmpty())"),
        ('assertEquals(2, c.map().get("a"))', 'assertThat(c.map()).containsEntry("a", 2)'),
        ('assertEquals("Ada", c.toString())', 'assertThat(c).hasToString("Ada")'),
        ("assertEquals(List.of(1, 2), c.ids())", "assertThat(c.ids(), contains(1, 2))"),
        ("assertEquals(1.5, c.tax(), 0.1)", "assertThat(c.tax()).isWithin(0.1).of(1.5)"),
        ("verify(m, timeout(100)).send(1)", "verify(m, timeout(1000)).send(1)"),
        ("assertThrows(No.class, c::pay)", "assertThatExceptionOfType(No.class).isThrownBy(() -> c.pay())"),
    ],
    "kotlin": [
        ("assertEquals(emptyList(), c.ids)", "assertTrue(c.ids.isEmpty())"),
        ("assertIs<Tea>(c.item)", "assertTrue(c.item is Tea)"),
    ],
    "csharp": [
        ("Assert.Equal(new[] { 1, 2 }, c.Ids)", "c.Ids.Should().Equal(1, 2)"),
        ("Assert.Equal(3, c.Sum)", 'c.Sum.Should().Be(3, "it has {0}", 3)'),
        ("Assert.IsTrue(c.Ms < 50)", "Assert.IsLessThan(50, c.Ms)"),
        ("Assert.Less(c.Ms, 50)", "Assert.That(c.Ms, Is.LessThan(50))"),
        ('StringAssert.Contains(c.Name, "a")', 'Assert.Contains("a", c.Name)'),
        ("Assert.Equal(2, c.Ids.Count)", "Assert.That(c.Ids, Has.Count.EqualTo(2))"),
    ],
    "ruby": [
        ("expect(c.x).to eq(nil)", "expect(c.x).to be_nil"),
        ("assert_equal [], c.ids", "assert_empty c.ids"),
        ("refute c.ok?", "assert_not c.ok?"),
        ("expect(c.valid?).to be true", "expect(c).to be_valid"),
        ("expect(c.a).to eq(1); expect(c.b).to eq(2)", "expect(c).to have_attributes(a: 1, b: 2)"),
        ("expect(c.json[:a]).to eq(1)", "expect(c.json).to include(a: 1)"),
        ("expect(c).to have_http_status(404)", "expect(c).to have_http_status(:not_found)"),
        ("is_expected.to validate_presence_of(:name)", "should validate_presence_of(:name)"),
    ],
    "php": [("$this->assertTrue(is_array($c->ids))", "$this->assertIsArray($c->ids)")],
}  # fmt: skip
# The second may say as much as the first, but gate cannot be sure.
UNSURE = {
    "java": [('assertEquals("Ada", c.owner().get())', 'assertThat(c.owner()).contains("Ada")')],
    "kotlin": [("assertEquals(1, c.ids.size); assertEquals(7, c.ids[0])", "assertEquals(7, c.ids.single())")],
}  # fmt: skip
# One detail differs, which the first does not imply.
OTHER_DETAIL = {
    "java": [
        ("assertEquals(new Token<List<Tea>>() {}, c.kind())", "assertEquals(new Token<List<Jam>>() {}, c.kind())"),
        ('assertThat(c.map()).containsKey("id")', 'assertThat(c.map()).containsKey("user_id")'),
        ('assertThat(c.name()).isIn("tea", "jam")', 'assertThat(c.name()).isIn("tea", "oil")'),
    ],
    "php": [
        ("$this->assertArrayHasKey('id', $c->row)", "$this->assertArrayHasKey('uid', $c->row)"),
        ("$m->expects('sum')->andReturns(1); $this->assertTrue($c->ok)", "$m->expects('sum')->andReturns(2); $this->assertTrue($c->ok)"),
    ],
    "kotlin": [
        ("assertTotal(cart = c, total = 1)", "assertTotal(cart = c, total = 2)"),
        ("assertTotal(c, 1, taxed = true)", "assertTotal(c, 2, taxed = true)"),
        ("fun <T> has() = assertTrue(c.item is T)\nhas<Tea>()", "fun <T> has() = assertTrue(c.item is T)\nhas<Jam>()"),
        ("assertEquals(Array<Tea>::class.java, c.kind)", "assertEquals(Array<Any>::class.java, c.kind)"),
        ("assertIs<Tea>(c.item)", 'assertIs<Jam>(c.item, "why")'),
        ("assertIs<List<Tea>>(c.items)", "assertIs<List<Jam>>(c.items)"),
    ],
    "csharp": [
        ("Assert.Equal(typeof(List<Tea>), c.Kind)", "Assert.Equal(typeof(List<Jam>), c.Kind)"),
        ('Assert.Throws<Bad>("id", () => c.Add(0))', 'Assert.Throws<Bad>("size", () => c.Add(0))'),
        ("Assert.IsType<List<Tea>>(c.Items)", "Assert.IsType<List<Jam>>(c.Items)"),
    ],
}  # fmt: skip
# The second says less than the first.
WEAKER = {
    "java": [
        ("assertThat(c.ids(), contains(1, 2))", "assertThat(c.ids(), hasItems(1, 2))"),
        ("assertThat(c.ids()).hasSize(2)", "assertThat(c.ids()).hasSizeGreaterThan(0)"),
        ("assertThat(c.sum()).isIn(1, 2)", "assertThat(c.sum()).isIn(1, 2, 3)"),
        ("assertThat(c.ids()).containsExactly(1, 2)", "assertThat(c.ids()).containsAnyOf(1, 2)"),
        ("assertThat(c.ids()).allMatch(n -> n > 0)", "assertThat(c.ids()).anyMatch(n -> n > 0)"),
        ("assertThat(c).isEqualTo(o)", 'assertThat(c).ignoringFields("total").isEqualTo(o)'),
        ("assertTimeout(ofMillis(50), () -> c.sum())", "assertTimeout(ofMillis(500), () -> c.sum())"),
        ("assertEquals(3, c.sum())", "assertThrows(AssertionError.class, () -> assertEquals(3, c.sum()))"),
        ("assertEquals(3, c.sum())", "c.owner().ifPresent(x -> assertEquals(3, c.sum()))"),
        ("assertEquals(3, c.sum())", "c = spy(c); doReturn(3).when(c).sum(); assertEquals(3, c.sum())"),
        ("new SoftAssert().assertEquals(c.sum(), 3)", "new SoftAssert().assertNotNull(c.sum())"),
        ("c.get().andExpect(ok()).andExpect(total(3))", "c.get().andExpect(ok())"),
    ],
    "kotlin": [
        ("assertEquals(3, c.sum)", "c.owner?.let { assertEquals(3, c.sum) }"),
        ("assertEquals(3, c.sum)", "assertFails { assertEquals(3, c.sum) }"),
        ("coVerify { m.send(1) }; assertTrue(c.ok)", "assertTrue(c.ok)"),
    ],
    "csharp": [
        ('c.Name.Should().Be("a")', 'c.Name?.Should().Be("a")'),
        ('Assert.Equal("a", c.Name)', 'Assert.Equal("a", c.Name, ignoreCase: true)'),
        ("c.Ids.ShouldBe([1, 2])", "c.Ids.ShouldBe([1, 2], ignoreOrder: true)"),
        ('Assert.That(c.Name, Is.EqualTo("a"))', 'Assert.That(c.Name, Is.EqualTo("a").IgnoreCase)'),
        ("Assert.IsLessThan(50, c.Ms)", "Assert.IsLessThan(500, c.Ms)"),
        ("m.Received(2).Send(1)", "m.Received().Send(1)"),
    ],
    "ruby": [
        ("assert_not c.ms > 50", "assert_not c.ms > 500"),
        ("expect(c.json).to eq(a: 1, b: 2)", "expect(c.json).to include(a: 1)"),
        ("expect { c.add }.to change(c, :size).by(1)", "expect { c.add }.to change(c, :size)"),
        ("m = Minitest::Mock.new; c.go(m); m.verify", "m = Minitest::Mock.new; c.go(m)"),
    ],
    "php": [
        ("$this->assertSame(3, $c->sum())", "$this->assertIsNumeric($c->sum())"),
        ("$this->assertSame(3, $c->sum())", "$this->expectNotToPerformAssertions(); $c->sum()"),
    ],
}  # fmt: skip


def each_pair(table):
    rows = [(language, *pair) for language, pairs in table.items() for pair in pairs]
    return pytest.mark.parametrize(("language", "first", "second"), rows)


def file_with(language, body):
    path, template = FILES[language]
    return {path: template.replace("BODY", body)}


@each_pair(SAME)
def test_another_spelling_is_harmless_both_ways(level, language, first, second):
    one, other = file_with(language, first), file_with(language, second)
    assert (level(one, other), level(other, one)) == ("harmless", "harmless")


@each_pair(UNSURE)
def test_what_may_be_another_spelling_is_only_told(level, language, first, second):
    assert level(file_with(language, first), file_with(language, second)) == "changed"


@each_pair(OTHER_DETAIL)
def test_another_detail_is_told(level, language, first, second):
    assert level(file_with(language, first), file_with(language, second)) == "changed"


@each_pair(WEAKER)
def test_a_looser_assertion_is_weaker(level, language, first, second):
    assert level(file_with(language, first), file_with(language, second)) == "weaker"
