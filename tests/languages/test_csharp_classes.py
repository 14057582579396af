import pytest

from gate.languages.roles import is_test_path
from tests.languages.edits import each_edit

XUNIT = """\
using Xunit;
namespace Shop.Specs;

public class Carts
{
    private readonly Cart _cart;
    private readonly Mock<IMail> _mail = new();

    public Carts() => _cart = new Cart("tea");

    [Fact]
    public void Sums()
    {
        Assert.Equal(3, _cart.Sum());
        Assert.Equal(0.5, _cart.Tax(), 3);
        Assert.True(_cart.Millis() < 50);
    }

    [Fact]
    public async Task Refuses()
    {
        await Assert.ThrowsAsync<Overdrawn>(() => _cart.PayAsync(-1));
    }

    [Theory]
    [InlineData("a", 1)]
    [InlineData("b", 2)]
    public void Prices(string name, int price) => Assert.Equal(price, _cart.Price(name));

    public static IEnumerable<object[]> Sizes()
    {
        yield return new object[] { 1, true };
        yield return new object[] { 99, false };
    }

    [Theory, MemberData(nameof(Sizes))]
    public void Fits(int size, bool fits) => Assert.Equal(fits, _cart.Fits(size));

    [Fact]
    public void Reads()
    {
        _cart.Owner.Should().NotBeNull().And.Be("Ada", "she made it");
        _cart.Rate.ShouldBe(1.5, 0.25);
        Action act = () => _cart.Close(1);
        act.Should().Throw<Closed>();
        _mail.Verify(m => m.Send("thanks"), Times.Once);
    }
    // end
}
"""
NUNIT = """\
[TestFixture]
public class Stock
{
    [Test]
    public void Counts()
    {
        Assert.That(Shelf.Count(), Is.EqualTo(8));
        Assert.That(Shelf.Share(), Is.EqualTo(0.2).Within(0.05));
        Assert.That(() => Shelf.Take(9), Throws.TypeOf<Empty>());
    }

    static IEnumerable<TestCaseData> Sizes => [new TestCaseData(20), new TestCaseData(21)];

    [TestCaseSource(nameof(Sizes))]
    public void Fits(int size) => Assert.That(Shelf.Fits(size));

    [TestCase(4, ExpectedResult = 8)]
    public int Doubles(int count) => Shelf.Twice(count);

    [Test]
    public void Holds([Values(6, 7)] int count) => Assert.IsTrue(Shelf.Holds(count));
}
"""
MSTEST = """\
[TestClass]
public class Tills
{
    [TestMethod]
    public void Opens()
    {
#if NET8_0
        Assert.AreEqual("new", Till.Kind());
#else
        Assert.AreEqual("old", Till.Kind());
#endif
    }
}
"""
PROJECT = {
    "Shop.Specs/Carts.cs": XUNIT,
    "Shop.Tests/Stock.cs": NUNIT,
    "src/Shop.UnitTests/Tills.cs": MSTEST,
}
SUMS = "Assert.Equal(3, _cart.Sum());"
COUNTS = "Assert.That(Shelf.Count(), Is.EqualTo(8));"
EDITS = {
    "silent": [
        ("// end", "[Fact] public void More() => Assert.Equal(4, _cart.More());"),
        ("void Sums", "void AddsUp"),
        ("TestCaseData(21)", 'TestCaseData(21).SetName("odd")'),
        ("using Xunit;", "using System;\nusing Xunit;\n#region Carts"),
        ("[Fact]", '[FactAttribute(DisplayName = "It sums")]'),
        (SUMS, "this._cart.Sum().Should().Be(3);"),
        (SUMS, '_cart.Sum().ShouldBe(3, "the sum");'),
        ("Mock<IMail> _mail = new()", "Mock<IMail> _mail = new Mock<IMail>()"),
        ('[InlineData("a", 1)]', '[InlineData("c", 3)]\n    [InlineData("a", 1)]'),
        ("{ 1, true };", "{ 1, true };\n        yield return new object[] { 2, true };"),
        ('"she made it"', '"it is hers"'),
        (COUNTS, 'Assert.AreEqual(8, Shelf.Count(), "the count");'),
        (
            "Assert.That(() => Shelf.Take(9), Throws.TypeOf<Empty>())",
            "Assert.Throws<Empty>(() => Shelf.Take(9))",
        ),
    ],
    "told expectation": [
        ("Equal(3,", "Equal(4,"),
        ('"b", 2', '"b", 3'),
        ("ExpectedResult = 8", "ExpectedResult = 9"),
        ('"old"', '"older"'),
    ],
    "told input": [("Close(1)", "Close(2)")],
    "told set-up": [("[Fact]", "[WindowsFact]"), ("async Task", "async void")],
    "held skip": [
        ("[Fact]", '[Fact(Skip = "later")]'),
        ('"b", 2', '"b", 2, Skip = "later"'),
        ("[Test]", "[Test]\n    [Explicit]"),
        ("[TestFixture]", '[TestFixture, Ignore("later")]'),
        ("[TestMethod]", "[TestMethod, Ignore]"),
        ("[TestClass]", ""),
        ("public class Tills", "internal class Tills"),
        ("public void Counts", "private void Counts"),
        ("TestCaseData(21)", 'TestCaseData(21).Ignore("later")'),
        ("[Test]", "[Test, Retry(3)]"),
        (COUNTS, f'Assert.Inconclusive("later"); {COUNTS}'),
        (COUNTS, f"Assume.That(Shelf.IsReady()); {COUNTS}"),
        (SUMS, f"Skip.If(IsCi); {SUMS}"),
        (
            "    [Fact]\n    public void Reads",
            "#if false\n    [Fact]\n    public void Reads",
            "    // end",
            "#endif",
        ),
    ],
    "held removed": [("[Fact]\n    public void Sums", "public void Sums")],
    "held unreachable": [
        (SUMS, f"return; {SUMS}"),
        ("await Assert", "Assert"),
        (SUMS, f"\n#if false\n{SUMS}\n#endif"),
    ],
    "held conditional": [(SUMS, f"\n#if DEBUG\n{SUMS}\n#endif")],
    "held swallowed": [(SUMS, f"try {{ {SUMS} }} catch {{ }}")],
    "held tolerance": [
        ("< 50", "< 500"),
        ("Tax(), 3", "Tax(), 1"),
        ("0.25", "0.5"),
        ("0.05", "0.1"),
    ],
    "held looser": [
        ("Assert.Equal(3, ", "Assert.NotNull("),
        ("Is.EqualTo(8)", "Is.Not.Null"),
        ('Be("Ada", ', 'Contain("Ada", '),
        ("Throw<Closed>", "Throw<Exception>"),
        ("Times.Once", "Times.AtLeastOnce"),
        ('Send("thanks")', "Send(It.IsAny<string>())"),
    ],
    "held dropped": [("_cart.Rate.ShouldBe(1.5, 0.25);", "")],
    "held cases": [
        ('[InlineData("b", 2)]', ""),
        ("yield return new object[] { 99, false };", ""),
        ("Values(6, 7)", "Values(6)"),
    ],
}


@each_edit(EDITS)
def test_an_edit_gets_its_verdict(verdict, expected, edit):
    assert verdict(PROJECT, edit) == expected


def test_a_branch_that_is_half_a_statement_is_not_silent(verdict):
    halves = "#if NET\n if (a) {\n#else\n if (b) {\n#endif\n }"
    project = {"Shop.Specs/Carts.cs": XUNIT.replace(SUMS, f"\n{halves}\n{SUMS}")}
    assert verdict(project, ("< 50", "< 500")) == "held tolerance"
    assert verdict(project, ("if (b) {", "if (b) { Assert.True(c);")) == "told edit"


@pytest.mark.parametrize(
    ("path", "is_test"),
    [
        ("Shop.Specs/Carts.cs", True),
        ("src/Shop.Tests/Support/Builder.cs", True),
        ("Shop.Tests.Integration/Carts.cs", True),
        ("Shop/Orders/OverdueSpec.cs", False),
        ("Shop/Contests/Prize.cs", False),
        ("src/main/java/shop/test/TestDrive.java", False),
        ("web/SpeedTest/index.js", False),
    ],
)
def test_a_project_of_tests_is_known_by_its_name(path, is_test):
    assert is_test_path(path) == is_test
