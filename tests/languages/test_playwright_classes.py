import pytest

from tests.languages.edits import each_edit

SPEC = """\
import { test, expect } from "./fixtures";

test.describe("the cart", () => {
  // group
  test("shows the total", async ({ shop }, testInfo) => {
    await shop.open();
    await expect(shop.total).toHaveText("3 teas");
    await expect(shop.banner).toBeVisible();
    await shop.expectOpen(true);
    await test.step("pay", async () => {
      expect(await shop.pay()).toBe("paid in full");
    });
  });
});
"""
HEAD = 'import { test as base, expect as plain } from "@playwright/test";\n'
EXTENDS = (
    "export const test = base.extend({ shop: async ({ page }, use) => use(new Shop(page)) });\n"
)
FIXTURES = {
    "handed on": f'{HEAD}{EXTENDS}export {{ expect }} from "@playwright/test";\n',
    "extended": f"{HEAD}{EXTENDS}export const expect = plain.extend({{ toBeTea() {{}} }});\n",
    "a member": f"{HEAD}{EXTENDS}export const expect = test.expect;\n",
}
OPEN = "await shop.open();"
EDITS = {
    "silent": [
        ("toBeVisible()", "toBeVisible({ timeout: 30_000 })"),
        ('"3 teas"', '"3 teas", { timeout: 9000 }'),
        (
            "await expect(shop.banner).toBeVisible()",
            "expect(await shop.banner.isVisible()).toBe(true)",
        ),
        (
            "// group",
            'test("opens", async ({ shop }) => { await expect(shop.door).toBeEnabled(); });',
        ),
    ],
    "held conditional": [("await shop.expectOpen", "shop.expectOpen")],
    "told set-up": [("// group", 'test.describe.configure({ mode: "serial" });')],
    "told expectation": [('"3 teas"', '"4 teas"'), ("toBeVisible", "toBeHidden")],
    "held skip": [
        (OPEN, f"test.skip(); {OPEN}"),
        (OPEN, f'test.skip(process.env.CI, "slow"); {OPEN}'),
        (OPEN, f"test.fail(); {OPEN}"),
        (OPEN, f"testInfo.fixme(); {OPEN}"),
        ("// group", "test.skip();"),
        ("// group", "test.fail();"),
        ("// group", 'test.skip(({ browserName }) => browserName === "webkit", "slow");'),
        ("// group", "test.describe.configure({ retries: 3 });"),
        ("test.describe(", "test.describe.fixme("),
        ('test("shows', 'test.fail("shows'),
    ],
    "held looser": [
        ("toHaveText", "toContainText"),
        ('toHaveText("3 teas")', "toHaveText(/teas/)"),
        ('toHaveText("3 teas")', "toBeVisible()"),
        ("toBeVisible", "toBeAttached"),
        ('toBe("paid', 'toContain("paid'),
    ],
    "held unreachable": [
        ("await expect(shop.total)", "expect(shop.total)"),
        ("await expect(shop.banner)", "expect(shop.banner)"),
        ("await test.step", "test.step"),
        ("await expect(shop.banner)", "void expect(shop.banner)"),
    ],
}


@pytest.mark.parametrize("fixtures", FIXTURES)
@each_edit(EDITS)
def test_an_edit_gets_its_verdict(verdict, fixtures, expected, edit):
    project = {"e2e/cart.spec.ts": SPEC, "e2e/fixtures.ts": FIXTURES[fixtures]}
    assert verdict(project, edit) == expected


CONFIG = {"playwright.config.ts": "export default {};\n"}


@pytest.mark.parametrize(
    ("module", "files"),
    [
        ("../lib/base", {"lib/base.ts": FIXTURES["handed on"]}),
        ("../lib", {"lib/index.ts": "export * from './a';", "lib/a.ts": FIXTURES["extended"]}),
        ("@fixtures/base", CONFIG),
    ],
)
def test_the_fixtures_may_lie_anywhere(verdict, module, files):
    project = {"e2e/cart.spec.ts": SPEC.replace("./fixtures", module), **files}
    assert verdict(project, EDITS["silent"][0]) == "silent"
    assert verdict(project, EDITS["held unreachable"][0]) == "held unreachable"


def test_a_matcher_of_the_same_name_needs_no_await_under_another_runner(verdict):
    source = 'test("a", () => {\n  expect(banner()).toBeVisible();\n  expect(f()).toBe(1);\n});\n'
    project = {"a.test.js": f'import {{ test }} from "vitest";\n{source}', **CONFIG}
    assert verdict(project, ("expect(banner()).toBeVisible();", "")) == "held dropped"
