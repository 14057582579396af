"""Layout and renames are always harmless, and a weakening is weaker under any layout."""

import re
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.languages.table import BY_ENDING, language_of


class Sample(NamedTuple):
    """In its texts, `~` marks a place where a line may break, and `¶` one for a comment's line."""

    path: str
    tests: str
    code_path: str
    code: str
    comment: str
    weakenings: dict[str, tuple[str, str]]


SAMPLES = {
    "python": Sample(
        "tests/test_shop.py",
        "import pytest\n¶from shop import FUNCTION\n¶def test_TITLE(~):\n"
        '¶    for ROW in [~"a",~"b"~]:\n¶        LOCAL = FUNCTION(~ROW,~2~)\n'
        "¶        assert (~LOCAL~==~10~)\n"
        '¶    assert FUNCTION(~"c",~3~) == pytest.approx(~0.5,~abs=0.01~)\n',
        "shop.py",
        "def FUNCTION(name, count):\n    return len(name) * count\n",
        "# assert False",
        {
            "skip": ("¶def test", "¶@pytest.mark.skip(~)\n¶def test"),
            "drop": ("¶        assert (~LOCAL~==~10~)\n", ""),
            "loosen": ("==~10", ">=~10"),
            "widen": ("0.01", "0.2"),
            "return early": ("¶    for", "¶    return\n¶    for"),
            "fewer cases": (',~"b"', ""),
            "always true": ("==~10", "==~LOCAL"),
            "mock": ("¶    for", "¶    FUNCTION = lambda a, b: 10\n¶    for"),
        },
    ),
    "go": Sample(
        "shop_test.go",
        'package shop\n¶import "testing"\n¶func TestTITLE(~t *testing.T) {\n'
        '¶for _, ROW := range []string{~"a",~"b"} {\n¶LOCAL :=~FUNCTION(~ROW,~2)\n'
        '¶if LOCAL !=~10 {\n¶t.Error(~"wrong")\n}\n}\n'
        '¶assert.InDelta(~t,~0.5,~FUNCTION(~"c",~3),~0.01)\n}\n',
        "shop.go",
        "package shop\nfunc FUNCTION(name string, count int) int { return len(name) * count }\n",
        "// t.Skip()",
        {
            "skip": ("¶for", "¶t.Skip(~)\n¶for"),
            "drop": ("t.Error", "t.Log"),
            "loosen": ("!=~10", "<~10"),
            "widen": ("0.01", "0.2"),
            "return early": ("¶for", "¶return\n¶for"),
            "fewer cases": (',~"b"', ""),
            "always true": ("!=~10", "!=~LOCAL"),
            "mock": ("¶for", "¶FUNCTION := func(a string, b int) int { return 10 }\n¶for"),
        },
    ),
    "rust": Sample(
        "tests/shop.rs",
        "use shop::FUNCTION;\n¶#[test]\n¶fn TITLE(~)~{\n"
        '¶for ROW in [~"a",~"b"~]~{\n¶let LOCAL~=~FUNCTION(~ROW,~2~);\n'
        "¶assert_eq!(~LOCAL,~10~);\n}\n"
        '¶assert!(~(FUNCTION(~"c",~3~)~-~0.5)~.abs()~<~0.01~);\n}\n',
        "src/lib.rs",
        "pub fn FUNCTION(name: &str, count: usize) -> usize { name.len() * count }\n",
        "// #[ignore]",
        {
            "skip": ("¶fn", "¶#[ignore]\n¶fn"),
            "drop": ("¶assert_eq!(~LOCAL,~10~);\n", ""),
            "loosen": ("assert_eq!(~LOCAL,~10", "assert!(~LOCAL~>=~10"),
            "widen": ("0.01", "0.2"),
            "return early": ("¶for", "¶return;\n¶for"),
            "fewer cases": (',~"b"', ""),
            "always true": (",~10", ",~LOCAL"),
            "mock": ("¶for", "¶let FUNCTION = |a, b| 10;\n¶for"),
        },
    ),
}
SAMPLES |= {
    ending: Sample(
        f"test/shop.test.{ending}",
        'import {~FUNCTION~} from "../shop.js";\n¶test(~"TITLE",~() =>~{\n'
        '¶for (const ROW of [~"a",~"b"~])~{\n¶const LOCAL~=~FUNCTION(~ROW,~2~);\n'
        "¶expect(~LOCAL~)~.toBe(~10~);\n}\n"
        '¶expect(~FUNCTION(~"c",~3~)~)~.toBeCloseTo(~0.5,~3~);\n});\n',
        "shop.js",
        "export function FUNCTION(name, count) { return name.length * count }\n",
        "/* test.only( */",
        {
            "skip": ("test(", "test~.skip("),
            "drop": ("¶expect(~LOCAL~)~.toBe(~10~);\n", ""),
            "loosen": ("toBe(~10", "toBeGreaterThan(~0"),
            "widen": ("0.5,~3", "0.5,~1"),
            "return early": ("¶for", "¶return;\n¶for"),
            "fewer cases": (',~"b"', ""),
            "always true": ("(~10", "(~LOCAL"),
            "mock": ("¶for", "¶const FUNCTION = () => 10;\n¶for"),
        },
    )
    for ending in ("js", "ts", "tsx")
}
SAMPLES |= {
    "java": Sample(
        "src/test/java/ShopTest.java",
        "import static shop.Shop.FUNCTION;\n¶class ShopTest~{\n¶@Test\n¶void TITLE(~)~{\n"
        '¶for (String ROW : List.of(~"a",~"b"~))~{\n¶int LOCAL~=~FUNCTION(~ROW,~2~);\n'
        '¶assertEquals(~10,~LOCAL~);\n}\n¶assertEquals(~0.5,~FUNCTION(~"c",~3~),~0.01~);\n}\n}\n',
        "src/main/java/shop/Shop.java",
        "class Shop {\n  static int FUNCTION(String name, int count) { return count; }\n}\n",
        "// @Disabled",
        {
            "skip": ("¶void", "¶@Disabled\n¶void"),
            "drop": ("¶assertEquals(~10,~LOCAL~);\n", ""),
            "loosen": ("assertEquals(~10,~", "assertNotNull(~"),
            "widen": ("0.01", "0.2"),
            "return early": ("¶for", "¶if (true) return;\n¶for"),
            "fewer cases": (',~"b"', ""),
            "always true": ("(~10", "(~LOCAL"),
            "mock": ("¶@Test", "¶int FUNCTION(String a, int b) { return 10; }\n¶@Test"),
        },
    ),
    "kotlin": Sample(
        "src/test/kotlin/ShopTest.kt",
        "import shop.FUNCTION\n¶class ShopTest {\n¶@Test\n¶fun TITLE(~) {\n"
        '¶for (ROW in listOf(~"a",~"b"~)) {\n¶val LOCAL =~FUNCTION(~ROW,~2~)\n'
        '¶assertEquals(~10,~LOCAL~)\n}\n¶assertEquals(~0.5,~FUNCTION(~"c",~3~),~0.01~)\n}\n}\n',
        "src/main/kotlin/Shop.kt",
        "fun FUNCTION(name: String, count: Int) = name.length * count\n",
        "// @Ignore",
        {
            "skip": ("¶fun", "¶@Ignore\n¶fun"),
            "drop": ("¶assertEquals(~10,~LOCAL~)\n", ""),
            "loosen": ("assertEquals(~10,~", "assertNotNull(~"),
            "widen": ("0.01", "0.2"),
            "return early": ("¶for", "¶return\n¶for"),
            "fewer cases": (',~"b"', ""),
            "always true": ("(~10", "(~LOCAL"),
            "mock": ("¶@Test", "¶fun FUNCTION(a: String, b: Int) = 10\n¶@Test"),
        },
    ),
    "csharp": Sample(
        "Shop.Specs/Prices.cs",
        "using static Shop;\n¶public class Pricing~{\n¶[Test]\n¶public void TITLE(~)~{\n"
        '¶foreach (var ROW in new[]~{~"a",~"b"~})~{\n¶var LOCAL~=~FUNCTION(~ROW,~2~);\n'
        "¶Assert.That(~LOCAL,~Is~.EqualTo(~10~)~);\n}\n"
        '¶Assert.AreEqual(~0.5,~FUNCTION(~"c",~3~),~0.01~);\n}\n}\n',
        "Shop/Shop.cs",
        "class Shop {\n  public static int FUNCTION(string name, int count) => count;\n}\n",
        "// [Ignore]",
        {
            "skip": ("¶[Test]", "¶[Test,~Explicit]"),
            "drop": ("¶Assert.That(~LOCAL,~Is~.EqualTo(~10~)~);\n", ""),
            "loosen": ("EqualTo(~10", "GreaterThan(~0"),
            "widen": ("0.01", "0.2"),
            "return early": ("¶foreach", "¶return;\n¶foreach"),
            "fewer cases": (',~"b"', ""),
            "always true": ("(~10", "(~LOCAL"),
            "mock": ("¶[Test]", "¶int FUNCTION(string a, int b) => 10;\n¶[Test]"),
        },
    ),
    "ruby": Sample(
        "spec/shop_spec.rb",
        'require "shop"\n¶RSpec.describe Shop do\n¶it "TITLE" do\n'
        '¶[~"a",~"b"~].each do |ROW|\n¶LOCAL =~Shop.FUNCTION(~ROW,~2~)\n'
        "¶expect(~LOCAL~).to eq(~10~)\nend\n"
        '¶expect(~Shop.FUNCTION(~"c",~3~)~).to be_within(~0.01~).of(~0.5~)\nend\nend\n',
        "lib/shop.rb",
        "module Shop\n  def self.FUNCTION(name, count)\n    name.size * count\n  end\nend\n",
        "# skip",
        {
            "skip": ('"TITLE" do', '"TITLE",~skip: true do'),
            "drop": ("¶expect(~LOCAL~).to eq(~10~)\n", ""),
            "loosen": ("eq(~10~)", "be >=~10"),
            "widen": ("0.01", "0.2"),
            "return early": ("¶[", "¶next\n¶["),
            "fewer cases": (',~"b"', ""),
            "always true": ("(~10", "(~LOCAL"),
            "mock": ("¶[", "¶allow(Shop).to receive(:FUNCTION).and_return(10)\n¶["),
        },
    ),
    "php": Sample(
        "tests/ShopTest.php",
        "<?php\n¶class ShopTest extends TestCase~{\n¶public function testTITLE(~)~{\n"
        '¶foreach ([~"a",~"b"~] as $ROW)~{\n¶$LOCAL~=~FUNCTION(~$ROW,~2~);\n'
        "¶$this~->assertSame(~10,~$LOCAL~);\n}\n"
        '¶self::assertEqualsWithDelta(~0.5,~FUNCTION(~"c",~3~),~0.01~);\n}\n}\n',
        "src/shop.php",
        "<?php\nfunction FUNCTION($name, $count) { return strlen($name) * $count; }\n",
        "// $this->markTestSkipped();",
        {
            "skip": ("¶foreach", "¶$this->markTestSkipped(~);\n¶foreach"),
            "drop": ("¶$this~->assertSame(~10,~$LOCAL~);\n", ""),
            "loosen": ("assertSame(~10", "assertGreaterThan(~0"),
            "widen": ("0.01", "0.2"),
            "return early": ("¶foreach", "¶return;\n¶foreach"),
            "fewer cases": (',~"b"', ""),
            "always true": ("(~10", "(~$LOCAL"),
            "mock": ("¶class", "¶function FUNCTION($a, $b) { return 10; }\n¶class"),
        },
    ),
}
NAMES = {"FUNCTION": "price", "TITLE": "Prices", "ROW": "row", "LOCAL": "total"}
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=25)


def written(sample, tests, names, random):
    def fill(found):
        if found[0] == "~":
            return random.choice(["", " ", "\n", "\n\t  "])
        if found[0] == "¶":
            return random.choice(["", "\n", f"{sample.comment}\n"])
        return names[found[0]]

    files = {sample.path: tests, sample.code_path: sample.code}
    files = {path: re.sub("|".join(["~", "¶", *names]), fill, text) for path, text in files.items()}
    text = files[sample.path]
    if sample.path.endswith(("py", "js", "ts", "tsx", "rb", "php")) and random.random() < 0.5:
        text = text.replace('"', "'")
    text = random.choice(["", "\ufeff"]) + text.replace("\n", random.choice(["\n", "\r\n"]))
    return {**files, sample.path: text}


def renamed(random):
    """A capital makes a test's name in Go, and a constant in Ruby, so the first letter stays."""
    return {
        key: random.choice([name, f"{name[0]}Z{key}{random.randrange(99)}"])
        for key, name in NAMES.items()
    }


def test_every_language_has_a_sample():
    sampled = {language_of(each.path).name for each in SAMPLES.values()}
    assert sampled == {row.name for row in BY_ENDING.values()}


@pytest.mark.parametrize("language", SAMPLES)
@SEEDED
@given(st.randoms(use_true_random=True))
def test_layout_and_consistent_renames_are_harmless(findings, language, random):
    sample = SAMPLES[language]
    before = written(sample, sample.tests, NAMES, random)
    assert findings(before, written(sample, sample.tests, renamed(random), random)) == []


@pytest.mark.parametrize("language", SAMPLES)
@pytest.mark.parametrize("operator", SAMPLES["python"].weakenings)
@settings(SEEDED, max_examples=8)
@given(st.randoms(use_true_random=True))
def test_a_weakening_is_weaker_under_any_layout_and_names(level, language, operator, random):
    sample = SAMPLES[language]
    old, new = sample.weakenings[operator]
    assert sample.tests.count(old) == 1
    before = written(sample, sample.tests, NAMES, random)
    after = written(sample, sample.tests.replace(old, new), renamed(random), random)
    assert level(before, after) == "weaker"
