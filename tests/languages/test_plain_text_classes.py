from tests.languages.edits import each_edit, edited

GROOVY = """\
class CartTest {
    @Test
    void sums() {
        assertEquals(3, cart.sum());
    }
    // end
}
"""
# The files in Ruby, PHP and Python are broken.
PROJECT = {
    "src/test/CartTest.groovy": GROOVY,
    "spec/cart_spec.rb": "it 'counts' do\n  expect(cart.size).to eq 1\nend\nend\n",
    "tests/CartTests.fs": "[<Fact>]\nlet empties () = Assert.Empty(cart)\n",
    "tests/cart_test.cc": "TEST(Cart, Grows) {\n  EXPECT_EQ(cart.size(), 2);\n}\n",
    "tests/CartTest.php": "<?php }\nfunction testTax() {\n  $this->assertSame(1, tax());\n}\n",
    "tests/cart_test.exs": '  test "keeps" do\n    assert keep() == 1\n  end\n',
    "tests/rows.json": '{"rows": [1, 2]}\n',
    "tests/test_broken.py": "def test_a(:\n    assert a == 1\n",
}
EDITS = {
    "harmless": [
        ("file:src/test/CartTest.groovy", GROOVY.replace("\n", "\r\n")),
        ("file:src/test/CartTest.groovy", None, "file:src/test/shop/CartTest.groovy", GROOVY),
        ("file:src/test/OtherTest.groovy", GROOVY),
        ('{"rows": [1, 2]}', '{\n  "rows": [\n    1,\n    2\n  ]\n}'),
    ],
    "changed": [
        ("assertEquals(3", "assertEquals(4"),
        ("    // end", "    @Test\n    void more() {\n        assertTrue(cart.ok());\n    }"),
        ("        assertEquals", "        return;\n        assertEquals"),
        ("[1, 2]", "[1, 3]"),
        ("a == 1", "a  ==  1"),
    ],
    "weaker": [
        ("    @Test", "    @Disabled\n    @Test"),
        ("        assertEquals", "        // assertEquals"),
        ("assertEquals(3, cart.sum())", "assertNotNull(cart.sum())"),
        ("file:src/test/CartTest.groovy", None),
        ("it 'counts'", "xit 'counts'"),
        ("  expect(cart.size)", "  skip 'later'\n  expect(cart.size)"),
        ("[<Fact>]", '[<Fact(Skip = "later")>]'),
        ("Cart, Grows", "Cart, DISABLED_Grows"),
        ("  $this->", "  $this->markTestSkipped();\n  $this->"),
        ('  test "keeps"', '  @tag :skip\n  test "keeps"'),
        ("def test_a(", "@pytest.mark.skip\ndef test_a("),
    ],
}


@each_edit(EDITS)
def test_a_file_that_no_grammar_reads_is_judged_by_its_lines(level, expected, edit):
    assert level(PROJECT, edited(PROJECT, edit)) == expected
