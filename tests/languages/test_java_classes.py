import pytest

from tests.languages.edits import each_edit, edited

CART = """\
package shop;

import static org.assertj.core.api.Assertions.*;
import static org.hamcrest.Matchers.*;
import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.mockito.Mockito.*;

class CartTest extends Base {
    private static final int LIMIT = 50;
    @Mock Mail mail;
    private Cart cart;

    @BeforeEach
    void fill() {
        cart = new Cart("tea");
    }

    @Test
    void sums() {
        assertEquals(3, cart.sum());
        assertEquals(0.5, cart.tax(), 0.01);
    }

    @Test
    void isQuick() {
        assumeTrue(Clock.isExact());
        assertTrue(cart.millis() < 50);
        assertTrue(cart.weight() < LIMIT);
        assertThat(cart.age()).isLessThan(Duration.ofMillis(900));
    }

    @Test
    void lists() {
        assertThat(cart.names()).as("names").hasSize(2).containsExactly("a", "b");
        assertThat(cart.rate()).isCloseTo(1.5, within(0.1));
        assertThat(cart.owner(), is(equalTo("Ada")));
        checkId(cart.id(), 7);
    }

    @Test
    void refuses() {
        assertThrows(Overdrawn.class, () -> cart.pay(-1));
    }

    @Test
    void mails() {
        cart.order(mail);
        verify(mail, times(2)).send("thanks");
    }

    @ParameterizedTest
    @CsvSource({"a, 1", "b, 2"})
    void prices(String name, int price) {
        assertEquals(price, cart.price(name));
    }

    @ParameterizedTest
    @MethodSource("sizes")
    void grows(int size, boolean fits) {
        assertEquals(fits, cart.fits(size));
    }

    static Stream<Arguments> sizes() {
        return Stream.of(arguments(1, true), arguments(99, false));
    }

    private void checkId(int id, int wanted) {
        assertEquals(wanted, id);
    }

    @Nested
    @DisabledOnOs(OS.WINDOWS)
    class WhenEmpty {
        @Test
        void isFree() {
            assertTrue(new Cart().isFree());
        }
    }

    static class Receipt {
        int total = 1;
    }
    // end
}
"""
OLDER = """\
import static org.junit.Assert.*;
import org.junit.Test;

@RunWith(Parameterized.class)
public class OlderTest extends Base {
    @Parameters
    public static List<Object[]> data() {
        return Arrays.asList(new Object[][] {{"x"}, {"y"}});
    }

    @Test
    public void testNames() {
        assertEquals("the name", "tea", Shop.name());
    }

    @Test(expected = Closed.class)
    public void closes() {
        Shop.open(0);
    }
}
"""
NG = """\
import org.testng.Assert;
import org.testng.annotations.*;

public class StockTest {
    @DataProvider(name = "counts")
    public Object[][] rows() {
        return new Object[][] {{4, 8}, {5, 10}};
    }

    @Test(dataProvider = "counts")
    public void doubles(int count, int twice) {
        Assert.assertEquals(Stock.twice(count), twice, "doubled");
    }
}
"""
FOLDER = "src/test/java/shop"
PROJECT = {
    f"{FOLDER}/CartTest.java": CART,
    f"{FOLDER}/OlderTest.java": OLDER,
    f"{FOLDER}/StockTest.java": NG,
    f"{FOLDER}/Base.java": "class Base { void checkSum(Cart c) { assertEquals(3, c.sum()); } }",
    f"{FOLDER}/Checks.java": "class Checks { void near(double v) { assertEquals(1, v, 0.25); } }",
    f"{FOLDER}/GiftCartTest.java": "class GiftCartTest extends CartTest {}\n",
}
SUMS = "assertEquals(3, cart.sum());"
EDITS = {
    "silent": [
        ("// end", "@Test void more() { assertEquals(4, cart.more()); }"),
        ("void sums()", "public void addsUp()"),
        ("class CartTest extends", '@DisplayName("A cart") class CartTest extends'),
        ("jupiter.api.Assumptions.assumeTrue", "Assume.assumeTrue"),
        ("assumeTrue(Clock", "Assumptions.assumeTrue(Clock"),
        (SUMS, 'assertEquals(3L, this.cart.sum(), "the sum");'),
        (SUMS, "assertThat(cart.sum()).isEqualTo(3);"),
        (SUMS, "assertThat(cart.sum(), is(3));"),
        (SUMS, "assertTrue(cart.sum() == 3);"),
        (SUMS, "checkSum(cart);"),
        (SUMS, f"assertAll(() -> {SUMS[:-1]});"),
        (SUMS, f"System.out.println(cart); {SUMS}"),
        ("millis() < 50", "millis() < 20"),
        ("ofMillis(900)", "ofNanos(9000)"),
        ("assertTrue(cart.millis() < 50)", "assertThat(cart.millis()).isLessThan(50)"),
        (
            "assertThrows(Overdrawn.class, () -> cart.pay(-1))",
            "assertThatThrownBy(() -> { cart.pay(-1); }).isInstanceOf(Overdrawn.class)",
        ),
        ('verify(mail, times(2)).send("thanks")', 'then(mail).should(times(2)).send("thanks")'),
        ('"b, 2"', '"b, 2", "c, 3"'),
        ("arguments(1, true)", "arguments(0, true), arguments(1, true)"),
        ("// end", "void checkId(int id) { assertNotNull(id); }"),
        ("int total = 1;", "int total = 1; int tax;"),
        ("@DisabledOnOs(OS.WINDOWS)", ""),
        ('"the name", "tea"', '"another message", "tea"'),
        (
            "@Test(expected = Closed.class)",
            "@Test",
            "Shop.open(0);",
            "assertThrows(Closed.class, () -> Shop.open(0));",
        ),
        ('"doubled"', '"is doubled"'),
    ],
    "told expectation": [
        ("assertEquals(3,", "assertEquals(4,"),
        ('"b, 2"', '"b, 3"'),
        ("Overdrawn.class", "Refused.class"),
        ('send("thanks")', 'send("sorry")'),
        ('"the name", "tea"', '"the name", "mint"'),
        ("{5, 10}", "{5, 11}"),
    ],
    "told set-up": [
        ("int total = 1;", "int total = 2;"),
        ("class CartTest extends", "abstract class CartTest extends"),
        ("cart.order(mail);", "cart.clear(); cart.order(mail);"),
    ],
    "told helper": [(f"file:{FOLDER}/GiftCartTest.java", None)],
    "held skip": [
        ("void sums", "@Disabled void sums"),
        ("void sums", "@EnabledOnOs(OS.MAC) void sums"),
        ("void sums", "private void sums"),
        ("@Test\n    void sums", "@RetryingTest(3) void sums"),
        (
            "class CartTest extends",
            '@org.junit.jupiter.api.Disabled("later") class CartTest extends',
        ),
        ("class GiftCartTest", "@Disabled class GiftCartTest"),
        ("(OS.WINDOWS)", "({OS.WINDOWS, OS.LINUX})"),
        ("@Nested", ""),
        ("class Base {", "class Base { @BeforeEach void wait() { assumeTrue(false); }"),
        (SUMS, f"assumeFalse(isCi()); {SUMS}"),
        ('cart = new Cart("tea");', 'assumeTrue(false); cart = new Cart("tea");'),
        ("public void closes", "@Ignore public void closes"),
        ('dataProvider = "counts"', 'dataProvider = "counts", enabled = false'),
        ('dataProvider = "counts"', 'dataProvider = "counts", invocationCount = 0'),
        (
            "Assert.assertEquals(Stock",
            'if (isCi()) throw new SkipException("no"); Assert.assertEquals(Stock',
        ),
        (f"file:{FOLDER}/StockTest.java", None, f"file:{FOLDER}/StockChecks.java", NG),
    ],
    "held removed": [
        ("@Test\n    void sums", "void sums"),
        ("@Test\n    public void testNames", "public void testNames"),
    ],
    "held conditional": [
        (SUMS, f"if (isCi()) return; {SUMS}"),
        ("@Test\n    void mails", "@Test(expected = Error.class) void mails"),
    ],
    "held swallowed": [(SUMS, f"try {{ {SUMS} }} catch (Throwable e) {{ }}")],
    "held tolerance": [
        ("millis() < 50", "millis() < 500"),
        ("LIMIT = 50", "LIMIT = 500"),
        ("0.01", "0.1"),
        ("within(0.1)", "within(0.5)"),
        ("0.25", "0.75"),
        ("ofMillis(900)", "ofSeconds(2)"),
        ("cart.millis() < 50", "Math.round(cart.millis()) <= 50"),
    ],
    "held looser": [
        ("assertEquals(3, ", "assertNotNull("),
        ('containsExactly("a", "b")', 'contains("a")'),
        ('containsExactly("a", "b")', 'containsExactlyInAnyOrder("a", "b")'),
        ('is(equalTo("Ada"))', "is(notNullValue())"),
        ('is(equalTo("Ada"))', 'anyOf(is("Ada"), is("Bo"))'),
        ("assertEquals(wanted, id)", "assertTrue(id >= wanted)"),
        ("Overdrawn.class", "Exception.class"),
        ("times(2)", "atLeastOnce()"),
        ('send("thanks")', "send(anyString())"),
        ("expected = Closed.class", "expected = Exception.class"),
    ],
    "held dropped": [
        (SUMS, "cart.sum();"),
        (', {"y"}', ""),
        ('assertThat(cart.owner(), is(equalTo("Ada")))', "assertThat(cart.owner())"),
        ('verify(mail, times(2)).send("thanks");', ""),
        ("// end", "static void assertTrue(boolean ok) {}"),
    ],
    "held cases": [
        ('"a, 1", "b, 2"', '"a, 1"'),
        (", arguments(99, false)", ""),
        (", {5, 10}", ""),
    ],
    "held mock": [
        ('assertEquals("the name"', 'when(Shop.name()).thenReturn("tea"); assertEquals("the name"'),
    ],
    "held harness": [
        (SUMS, f"System.exit(0); {SUMS}"),
        ("class Base {", "class Base { static void assertEquals(int a, int b) {}"),
    ],
}


@each_edit(EDITS)
def test_an_edit_gets_its_verdict(verdict, expected, edit):
    assert verdict(PROJECT, edit) == expected


@pytest.mark.parametrize(
    "path", [f"{FOLDER}/samples/data/Cart.java", "src/smokeTest/java/Cart.java"]
)
def test_a_test_is_read_in_any_package_and_source_set(verdict, path):
    assert verdict({path: CART}, ("millis() < 50", "millis() < 500")) == "held tolerance"


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (("@Test\n    void sums", "void sums"), "is still there, but no longer marked as a test"),
        (("@Nested", ""), "no longer runs in class WhenEmpty, which is not @Nested"),
    ],
)
def test_a_lost_annotation_is_named(findings, edit, why):
    assert [each.why for each in findings(PROJECT, edited(PROJECT, edit))] == [why]


def test_tests_may_become_the_rows_of_one(verdict):
    one = '@Test void is{0}() {{ assertEquals({0}, price("{1}")); }}'
    apart = one.format(1, "a") + one.format(2, "b")
    rows = '@ParameterizedTest @CsvSource({"a, 1", "b, 2"})'
    merged = f"{rows} void prices(String n, int p) {{ assertEquals(p, price(n)); }}"
    project = {f"{FOLDER}/ATest.java": f"class ATest {{ {apart} }}"}
    assert verdict(project, (apart, merged)) == "silent"


def test_a_method_of_junit_3_is_a_test_by_its_name(verdict):
    source = "class ATest extends TestCase { public void testA() { assertEquals(1, f()); } }"
    assert verdict({f"{FOLDER}/ATest.java": source}, ("testA", "xtestA")) == "held removed"


def test_a_test_goes_with_the_method_that_it_tested(verdict):
    code = "class Cart {\n  int sum() { return 3; }\n  void pay(int n) {\n    due -= n;\n  }\n}\n"
    project = PROJECT | {"src/main/java/shop/Cart.java": code}
    test = CART[CART.index("    @Test\n    void refuses") : CART.index("    @Test\n    void mails")]
    assert verdict(project, (test, "")) == "held removed"
    assert (
        verdict(project, (test, "", code, code[: code.index("  void")] + "}\n")) == "told removed"
    )


def test_a_call_follows_a_new_parameter(verdict):
    code = "class Cart {\n  public void pay(int sum) {\n  }\n}\n"
    edit = ("int sum) {", "int sum, Card card) {", "pay(-1)", "pay(-1, Card.ANY)")
    assert verdict(PROJECT | {"src/main/java/shop/Cart.java": code}, edit) == "silent"


def test_an_assertion_still_counts_where_only_exceptions_are_caught(level):
    test = "class ATest { @Test void a() { BODY } }"
    plain = "assertEquals(1, sum()); assertEquals(2, tax());"
    caught = f"try {{ {plain} }} catch (Exception e) {{ e.printStackTrace(); }}"
    bodies = (plain, caught, caught.replace("assertEquals(2, tax());", ""))
    first, second, third = ({"ATest.java": test.replace("BODY", each)} for each in bodies)
    assert (level(first, second), level(second, third)) == ("weaker", "weaker")
