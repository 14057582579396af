from tests.languages.edits import each_edit

PHPUNIT = """\
<?php
namespace Shop;

use PHPUnit\\Framework\\TestCase;

/** @covers Shop\\Cart */
final class CartTest extends TestCase
{
    protected function setUp(): void
    {
        $this->cart = new Cart('tea');
    }

    public function testSums(): void
    {
        $this->assertSame(3, $this->cart->sum());
        $this->assertEqualsWithDelta(0.5, $this->cart->tax(), 0.01);
        $this->assertLessThan(50, $this->cart->millis());
        $this->assertCount(2, $this->cart->names());
    }

    /** @test */
    public function refuses(): void
    {
        $this->expectException(Overdrawn::class);
        $this->expectExceptionMessage('too little in the purse');
        $this->cart->pay(-1);
    }

    #[Test]
    public function mails(): void
    {
        $mail = $this->createMock(Mail::class);
        $mail->expects($this->once())->method('send')->with('thanks')->willReturn(true);
        $this->cart->order($mail);
    }

    /** @dataProvider prices */
    public function testPrices(string $name, int $price): void
    {
        self::assertSame($price, $this->cart->price($name));
    }

    public static function prices(): iterable
    {
        yield 'cheap' => ['a', 1];
        yield 'dear' => ['b', 2];
    }
    // end
}
"""
PEST = """\
<?php

beforeEach(function () {
    $this->stock = new Stock(8);
});

describe('a stock', function () {
    it('has a label', function () {
        expect($this->stock->label())->toBe('full')
            ->and($this->stock->owner())->not->toBeNull();
    });
});

test('doubles', fn (int $count, int $twice) => expect(twice($count))->toBe($twice))
    ->with(['small' => [4, 8], 'large' => [5, 10]]);

it('runs out', function () {
    $this->stock->take(9);
})->throws(SoldOut::class);
// last
"""
PROJECT = {"tests/CartTest.php": PHPUNIT, "src/Shop/Tests/Stock.php": PEST}
SUMS = "$this->assertSame(3, $this->cart->sum());"
EDITS = {
    "silent": [
        ("// end", "public function testMore() { $this->assertTrue($this->cart->more()); }"),
        ("// last", "it('grows', fn () => expect(grow())->toBe(1));"),
        ("testSums", "testAddsUp"),
        ("has a label", "is labelled"),
        ("@covers Shop\\Cart", "@covers Shop\\Basket"),
        ("/** @test */", "#[Test]"),
        ("/** @dataProvider prices */", "#[DataProvider('prices')]"),
        (SUMS, "static::assertSame(3, $this->cart->sum(), 'the sum');"),
        (SUMS, "expect($this->cart->sum())->toBe(3);"),
        ("assertCount(2, $this->cart->names())", "assertSame(2, count($this->cart->names()))"),
        ("yield 'dear'", "yield 'free' => ['c', 0];\n        yield 'costly'"),
        ("'small' => [4, 8]", "'none' => [0, 0], 'small' => [4, 8]"),
    ],
    "told expectation": [
        ("assertSame(3", "assertSame(4"),
        ("['b', 2]", "['b', 3]"),
        ("toBe('full')", "toBe('half')"),
    ],
    "told input set-up": [("new Cart('tea')", "new Cart('mint')")],
    "told set-up": [
        ("willReturn(true)", "willReturn(false)"),
        ("/** @test */", "/**\n * @test\n * @group slow\n */"),
    ],
    "held skip": [
        (SUMS, f"$this->markTestSkipped('later'); {SUMS}"),
        (SUMS, f"if (PHP_OS === 'WINNT') {{ self::markTestIncomplete(); }} {SUMS}"),
        ("$this->cart->pay(-1);", "$this->markTestSkipped(); $this->cart->pay(-1);"),
        ("/** @test */", "/**\n * @test\n * @requires extension gd\n */"),
        ("#[Test]", "#[Test, RequiresPhp('9')]"),
        ("->throws(SoldOut::class)", "->throws(SoldOut::class)->skip()"),
        ("->throws(SoldOut::class)", "->throws(SoldOut::class)->skipOnWindows()"),
        ("->throws(SoldOut::class)", "->throws(SoldOut::class)->only()"),
        ("    });\n});", "    });\n})->todo();"),
    ],
    "held removed": [
        ("/** @test */", ""),
        ("public function testSums", "private function testSums"),
    ],
    "held unreachable": [(SUMS, f"return; {SUMS}")],
    "held swallowed": [(SUMS, f"try {{ {SUMS} }} catch (\\Throwable $e) {{ }}")],
    "held tolerance": [("(50", "(500"), ("0.01", "0.1")],
    "held looser": [
        ("assertSame(3, ", "assertNotNull("),
        ("assertSame(3, ", "assertEquals(3, "),
        ("assertCount(2, ", "assertNotEmpty("),
        ("Overdrawn::class", "\\Exception::class"),
        ("too little in the purse", "too"),
        ("once()", "atLeastOnce()"),
        ("with('thanks')", "with($this->anything())"),
        ("toBe('full')", "toContain('full')"),
        ("SoldOut::class", "Throwable::class"),
    ],
    "held dropped": [
        ("$this->once()", "$this->any()"),
        ("->with('thanks')", ""),
        ("->and($this->stock->owner())->not->toBeNull()", ""),
    ],
    "held cases": [("yield 'dear' => ['b', 2];", ""), (", 'large' => [5, 10]", "")],
    "held harness": [(SUMS, f"exit(0); {SUMS}")],
}


@each_edit(EDITS)
def test_an_edit_gets_its_verdict(verdict, expected, edit):
    assert verdict(PROJECT, edit) == expected
