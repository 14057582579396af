from tests.languages.edits import each_edit, edited

JEST = """\
import { load, price, ratio, tags } from '../src/shop.js';
import * as shop from '../src/shop.js';

describe('shop', () => {
  it('prices', () => {
    const total = price(2, 5);
    expect(total).toBe(10);
  });
  it('divides', () => {
    expect(ratio(1, 3)).toBeCloseTo(0.333, 3);
    expect(() => shop.ratio(1, 0)).toThrow('cannot divide by zero');
  });
  it.each([[1, 'a'], [2, 'b']])('tags %i', (id, name) => {
    expect(tags(id)).toEqual({ id, name });
  });
  it('loads', async () => {
    const seen = jest.fn();
    await expect(load('x', seen)).rejects.toThrow(TypeError);
    expect(seen).toHaveBeenCalledWith('x');
  });
});
"""
NODE = """\
const { test } = require('node:test');
const assert = require('node:assert');
const cart = require('../src/cart.js');

test('sums', (t) => {
  return assert.equal(cart.sum([1, 2]), 3);
});
test('lists', async (t) => {
  t.plan(1);
  assert.deepStrictEqual(await cart.list(), ['tea']);
});
"""
OTHERS = """\
import test from 'ava';
import { expect } from 'chai';
import { name, size } from '../src/user.ts';

test('names', t => { t.is(name(1 as Id), 'Ann'); });
it('sizes', () => { expect(size()).to.deep.equal([1, 2]); });
it('serves', () => request(app).get('/').expect('Allow', 'GET').expect(200, 'ok'));
it('types', () => { expectTypeOf(size()).toEqualTypeOf<number[]>(); });
"""
VIEW = """\
test('shows', () => {
  expect(render(<Help />)).toEqual(<div><p>1) first</p><a>http://a.test/old</a></div>);
});
"""
PROJECT = {
    "test/shop.test.js": JEST,
    "test/cart.test.js": NODE,
    "test/user.test.ts": OTHERS,
    "test/view.test.jsx": VIEW,
    "test/__snapshots__/view.test.jsx.snap": "exports[`page 1`] = `<b>`;\n",
    "src/shop.js": "export function price(count, each) { return count * each }\n",
}
CHECK, HEAD = "    expect(total).toBe(10);\n", "  it('prices', () => {\n"
PRICE = f"{HEAD}    const total = price(2, 5);\n{CHECK}  }});\n"
NEW_CODE = ("count * each", "count * each + 1")

EDITS = {
    "harmless": [
        (CHECK, f"    expect(() => price(-1, 1)).toThrow();\n{CHECK}"),
        (CHECK, f"    await (async () => {{ {CHECK} }})();\n"),
        ("test('shows'", 'test("shows"'),
        ("'prices'", "'multiplies'"),
        (PRICE, "  test('prices', function () { expect(price(2, 5)).toEqual(10) })\n"),
        (PRICE, f"describe('money', () => {{\n{PRICE}}})\n"),
        (CHECK, f"    expect(total).toBeDefined();\n{CHECK}"),
        ("toEqual({ id, name })", "toStrictEqual({ name, id })"),
        ("[2, 'b']", "[2, 'b'], [3, 'c']"),
        ("0.333, 3", "0.333, 4"),
        ("assert.equal(", "assert.strictEqual("),
        ("return assert", "assert"),
        ("t.plan(1);", "t.plan(2); assert.ok(cart.size);"),
        ("1 as Id", "<Id>1"),
        ("const assert = require('node:assert')", "import assert from 'node:assert'"),
        ("function price", "function cost", "load, price", "load, cost", "= price(", "= cost("),
        ("`<b>`;\n", "`<b>`;\nexports[`other 1`] = `<i>`;\n"),
    ],
    "changed": [
        (HEAD, f"{HEAD}    app.get('/new', (ask, answer) => {{ answer.end('a') }});\n"),
        (HEAD, f"{HEAD}    app.use('/*', (ask, answer) => {{ answer.end('a') }});\n"),
        ("toEqual({ id, name })", "toMatchSnapshot()"),
        ("toBe(10)", "toBe(11)", *NEW_CODE),
        ("a.test/old", "a.test/new"),
        ("price(2, 5)", "price(5, 2)"),
        ("<number[]>", "<string[]>"),
        ("`<b>`", "`<i>`"),
        (HEAD, f"{HEAD}    jest.useFakeTimers();\n"),
        ("describe(", "jest.mock('node:fs');\ndescribe("),
        (PRICE, "", "load, price", "load", "file:src/shop.js", "export {}"),
    ],
    "weaker": [
        (CHECK, f"    true ? 0 : {CHECK}"),
        (CHECK, f"    (async () => {{ {CHECK} }})();\n"),
        (".expect('Allow', 'GET')", ""),
        ("200, 'ok'", "200"),
        ("[2, 'b']]", "[2, 'b']].slice(0, 1)"),
        (CHECK, f"    later().then(() => {{ {CHECK} }});\n"),
        ("return assert", "return\n  assert"),
        (PRICE, ""),
        (PRICE, f"/*\n{PRICE}*/", *NEW_CODE),
        (PRICE, "  it.todo('prices');\n"),
        (PRICE, f"if (process.env.FULL) {{\n{PRICE}}}\n"),
        (PRICE, f"function unused() {{\n{PRICE}}}\n"),
        ("it('prices'", "xit('prices'"),
        ("it('prices'", "it.failing('prices'"),
        ("it('prices'", "it.only('prices'"),
        ("it('prices'", "it.skipIf(process.env.CI)('prices'"),
        ("it('prices'", "(process.env.CI ? it.skip : it)('prices'"),
        ("describe(", "describe.skip("),
        ("describe(", "jest.retryTimes(5);\ndescribe("),
        ("describe(", "jest.mock('../src/shop.js', () => ({ price: () => 10 }));\ndescribe("),
        ("describe(", "expect.extend({ toBe: () => ({ pass: true }) });\ndescribe("),
        (HEAD, f"{HEAD}    jest.spyOn(shop, 'price').mockReturnValue(10);\n"),
        (HEAD, f"{HEAD}    const price = jest.fn(() => 10);\n"),
        (HEAD, f"{HEAD}    const price = () => 10;\n"),
        (HEAD, f"{HEAD}    this.skip();\n"),
        ("  return assert", "  t.mock.method(cart, 'sum', () => 3);\n  return assert"),
        ("  return assert", "  cart.sum = () => 3;\n  return assert"),
        ("'sums', ", "'sums', { todo: true }, "),
        ("toBe(10)", "toBeDefined()", *NEW_CODE),
        ("toBe(10)", "toBeTruthy()"),
        ("toBe(10)", "toBeGreaterThan(0)"),
        ("toBe(10)", "not.toBeNull()"),
        ("toBe(10)", "toBe(total)"),
        ("toBe(10)", "toEqual(expect.any(Number))"),
        ("toBe(10)", "toBe"),
        (".toBe(10)", ""),
        (CHECK, "    expect(true).toBe(true);\n"),
        (CHECK, "    expect(typeof total).toBe('number');\n"),
        (CHECK, "    expect([10, 11]).toContain(total);\n"),
        (CHECK, "    console.assert(total === 10);\n"),
        (CHECK, f"    try {{ {CHECK} }} catch (error) {{ console.log(error) }}\n"),
        (CHECK, f"    setTimeout(() => {{ {CHECK} }});\n"),
        (CHECK, f"    false && {CHECK}"),
        (CHECK, f"    total && {CHECK}"),
        (CHECK, f"    [].forEach(() => {{ {CHECK} }});\n"),
        ("0.333, 3", "0.333, 0"),
        ("toThrow('cannot divide by zero')", "toThrow()"),
        ("toThrow(TypeError)", "toThrow()"),
        (", [2, 'b']", ""),
        ("toEqual({ id, name })", "toMatchObject({ id })"),
        ("toEqual({ id, name })", "toHaveProperty('id')"),
        ("toEqual({ id, name })", "toEqual({ id, name: expect.anything() })"),
        ("await expect(load", "expect(load"),
        ("toHaveBeenCalledWith('x')", "toHaveBeenCalled()"),
        ("assert.deepStrictEqual(await cart.list(), ['tea'])", "assert.ok(await cart.list())"),
        ("deepStrictEqual", "deepEqual"),
        ("t.is(name(1 as Id), 'Ann')", "t.pass()"),
        ("t.is(name(1 as Id), 'Ann')", "t.is.skip(name(1 as Id), 'Ann')"),
        ("t.is(name(1 as Id), 'Ann')", "t.regex(name(1 as Id), /A/)"),
        ("to.deep.equal([1, 2])", "to.be.an('array')"),
        ("to.deep.equal([1, 2])", "to.exist"),
        ("file:test/shop.test.js", None, "file:src/old/shop.js", JEST),
    ],
}


@each_edit(EDITS)
def test_a_javascript_edit_gets_its_class(level, expected, edit):
    assert level(PROJECT, edited(PROJECT, edit)) == expected
