import pytest

from tests.languages.edits import each_edit

CART = """\
package shop

import kotlin.test.*

@Timeout(30)
@Tag("Slow")
open class CartTest {
  private val cart by lazy { Cart("tea") }

  @Test
  fun `sums the prices`() {
    assertEquals(3, cart.sum())
    assertEquals(0.5, cart.tax(), absoluteTolerance = 0.01)
    assertTrue(!cart.names().contains("mint"))
    assertTrue { cart.millis() < 50 }
  }

  @Test
  fun refuses() {
    val error = assertFailsWith<Overdrawn> { cart.pay(-1) }
    assertEquals("no", error.message)
  }

  @Test
  fun loads() = runTest {
    val owner = cart.load()
    assertThat(owner.name).isEqualTo("Ada")
    owner.age shouldBe 36
  }

  @Test
  fun prices() {
    listOf("a" to 1, "b" to 2).forEach { (name, price) -> assertEquals(price, cart.price(name)) }
    cart.assertWeighs(7)
  }

  private fun Cart.assertWeighs(grams: Int) = assertEquals(grams, weight())
  // end
}
"""
PROJECT = {"shop/src/jvmTest/kotlin/shop/CartTest.kt": CART}
SUMS = "assertEquals(3, cart.sum())"
EDITS = {
    "silent": [
        ("// end", "@Test fun more() = assertEquals(4, cart.more())"),
        ("`sums the prices`", "sums"),
        ("import kotlin.test.*", "import org.junit.Assert.assertEquals\nimport org.junit.Test"),
        (SUMS, 'assertEquals(actual = cart.sum(), expected = 3, message = "sum")'),
        (SUMS, "cart.sum() shouldBe 3"),
        (SUMS, '@Suppress("DEPRECATION")\n    val sum = cart.sum()\n    assertEquals(3, sum)'),
        ('assertTrue(!cart.names().contains("mint"))', 'assertFalse("mint" in cart.names())'),
        ("assertFailsWith<Overdrawn> {", "assertThrows(Overdrawn::class.java) {"),
        ('"b" to 2', '"b" to 2, "c" to 3'),
        ("cart.load()", "cart.load()!!"),
    ],
    "told expectation": [
        ("assertEquals(3,", "assertEquals(4,"),
        ("shouldBe 36", "shouldBe 37"),
        ("<Overdrawn>", "<Refused>"),
    ],
    "held skip": [
        ("  fun refuses", "  @Ignore fun refuses"),
        ('@Tag("Slow")', '@Tag("Slow")\n@Ignore("later")'),
        (SUMS, f"assumeTrue(isLinux())\n    {SUMS}"),
    ],
    "held removed": [("@Test\n  fun refuses", "fun refuses")],
    "held conditional": [
        (SUMS, f"if (isCi()) return\n    {SUMS}"),
        ("cart.load()", "cart.load() ?: return@runTest"),
    ],
    "held swallowed": [(SUMS, f"runCatching {{ {SUMS} }}")],
    "held tolerance": [("< 50", "< 500"), ("0.01", "0.1")],
    "held looser": [
        ("assertEquals(3, ", "assertNotNull("),
        ("<Overdrawn>", "<Exception>"),
        ('isEqualTo("Ada")', "isNotNull()"),
        ("assertEquals(grams, weight())", "assertTrue(weight() >= grams)"),
    ],
    "held dropped": [("owner.age shouldBe 36", "")],
    "held cases": [(', "b" to 2', "")],
}


@each_edit(EDITS)
def test_an_edit_gets_its_verdict(verdict, expected, edit):
    assert verdict(PROJECT, edit) == expected


@pytest.mark.parametrize(
    "code",
    [
        "class Fake { fun total() = 1 }",
        "class Node<T : Comparable<T>> {\n    val next: T? = null\n  }",
        "fun read() {\n    val in1 = open()\n    in1.close()\n    by.close()\n  }",
        "class Fake\n  // For tests.\n  internal constructor(val n: Int)",
    ],
)
def test_what_the_grammar_would_refuse_hides_nothing(verdict, code):
    project = {path: text.replace("// end", code) for path, text in PROJECT.items()}
    assert verdict(project, ("< 50", "< 500")) == "held tolerance"
