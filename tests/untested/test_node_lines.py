"""Which changed lines of JavaScript and TypeScript ran, under each real runner."""

import json

import pytest

from tests.untested.turns import items, play, start, untested

pytestmark = pytest.mark.slow

FUNCTIONS = """\
    const sign = "€😀"; function net(gross{number}) {{ return gross / 2; }}
    function rebate(gross{number}) {{
      const share = gross / 10;
      return share;
    }}
    async function parse(text{text}) {{
      try {{
        return await JSON.parse(text);
      }} catch (error) {{
        return sign;
      }}
    }}
    const twice = (gross{number}) => gross * 2;
    """
EXPORTS = {
    "esm": "export { net, rebate, parse, twice };\n",
    "cjs": "module.exports = { net, parse };\n",
}
CALLS = (
    "async () => { if (price.net(4) !== 2 || (await price.parse('1')) !== 1) throw new Error(); }"
)
HEADS = {
    "vitest": "import { test } from 'vitest';\nimport * as price from '../src/price';\n",
    "jest": "const price = require('../src/price');\n",
    "mocha": "const price = require('../src/price');\nconst test = it;\n",
    "ava": "import test from 'ava';\nimport * as price from '../src/price.js';\n",
    "node": "import { test } from 'node:test';\nimport * as price from '../src/price.js';\n",
}
AVA_CALLS = "async (t) => t.deepEqual([price.net(4), await price.parse('1')], [2, 1])"


def project(make_world, runner, command, ending="js", more=None, needs=()):
    system = "cjs" if runner in ("jest", "mocha") else "esm"
    package = {"scripts": {"test": command}} | ({"type": "module"} if system == "esm" else {})
    first = "(t) => t.pass()" if runner == "ava" else "() => {}"
    files = {
        "package.json": json.dumps(package),
        f"src/price.{ending}": "export {};\n" if system == "esm" else "",
        f"test/price.test.{ending}": f"{HEADS[runner]}test('loads', {first});\n",
    }
    world = start(make_world, "npm test", files | (more or {}), needs=[runner, *needs])
    types = (
        {"number": ": number", "text": ": string"} if ending == "ts" else {"number": "", "text": ""}
    )
    edits = {
        f"src/price.{ending}": FUNCTIONS.format(**types) + EXPORTS[system],
        f"test/price.test.{ending}": f"+test('net', {AVA_CALLS if runner == 'ava' else CALLS});\n",
    }
    return world, edits


def unrun(ending="js"):
    places = ("3-4 rebate", "10 parse", "13 twice")
    return [f"src/price.{ending}:{each} never ran" for each in places]


@pytest.mark.parametrize(
    ("runner", "command", "ending"),
    [
        ("vitest", "vitest run", "js"),
        ("vitest", "vitest run", "ts"),
        ("vitest", "vitest run --pool=threads", "ts"),
        ("vitest", "vitest run --pool=vmForks", "ts"),
        ("vitest", "vitest run --no-isolate", "ts"),
        ("jest", "jest", "js"),
        ("jest", "jest --forceExit --transform={}", "js"),
        ("mocha", "mocha", "js"),
        ("mocha", "mocha --parallel --jobs 2", "js"),
        ("mocha", "mocha --no-warnings --exit", "js"),
        ("mocha", "mocha --require tsx/cjs test/*.ts", "ts"),
        ("ava", "ava", "js"),
        ("ava", "ava --no-worker-threads", "js"),
        ("node", "node --test", "js"),
        ("node", "node --import tsx --test test/*.ts", "ts"),
    ],
)
def test_only_what_no_test_reaches_is_named(make_world, runner, command, ending):
    world, edits = project(make_world, runner, command, ending, needs=["tsx"])
    reply = play(world, edits)
    assert items(reply) == unrun(ending)
    assert reply.notice.startswith("gate: tests pass (2, 1 new).\n")
    reply.is_("warn", never="cannot know")


def test_jest_with_workers(make_world):
    more = {f"test/{name}.test.js": "test('a', () => {});\n" for name in "ab"}
    world, edits = project(make_world, "jest", "jest --maxWorkers=2 --no-cache", more=more)
    assert items(play(world, edits)) == unrun()


@pytest.mark.parametrize("has_maps", [True, False])
def test_a_build_is_followed_through_its_maps(make_world, has_maps):
    options = {"outDir": "dist", "module": "nodenext", "noCheck": True, "sourceMap": has_maps}
    more = {"tsconfig.json": json.dumps({"compilerOptions": options})}
    command = "tsc && node --test dist/test/*.js"
    world, edits = project(make_world, "node", command, "ts", more, ["typescript"])
    reply = play(world, edits)
    assert items(reply) == (unrun("ts") if has_maps else [])
    assert ("has no source map" in reply.notice) is not has_maps


LCOV = "coverage/lcov.info"


@pytest.mark.parametrize(
    ("runner", "command"),
    [
        ("vitest", "vitest run --coverage --coverage.reporter=lcov --coverage.thresholds.lines=30"),
        ("jest", "jest --coverage --coverageReporters=lcov"),
        ("jest", "jest --coverage --coverageReporters=lcov --coverageProvider=v8"),
        ("mocha", "c8 -r lcov --check-coverage --lines 30 mocha"),
        ("ava", "c8 -r lcov --check-coverage --lines 30 ava"),
        (
            "node",
            "mkdir -p coverage && node --test --experimental-test-coverage --test-reporter=spec"
            " --test-reporter-destination=stdout --test-reporter=lcov"
            f" --test-reporter-destination={LCOV}",
        ),
    ],
)
def test_the_projects_own_coverage_is_unchanged(make_world, runner, command):
    world, edits = project(make_world, runner, command, needs=["c8", "@vitest/coverage-v8"])
    assert items(play(world, edits)) == unrun()
    with_gate = world.text(LCOV)
    world.sh("npm test")
    assert "DA:3,0" in with_gate
    assert world.text(LCOV) == with_gate


def test_a_new_module_that_nothing_imports_is_one_item(make_world):
    world, _ = project(make_world, "vitest", "vitest run", "ts")
    edits = {
        "src/mail.ts": "export function a() {\n  return 1;\n}\nexport const b = () => 2;\n",
        "src/types.ts": "import type { A } from './a';\nexport interface B { a: A }\n",
    }
    assert items(play(world, edits)) == ["src/mail.ts never ran: no test loads it"]


@pytest.mark.parametrize(
    ("runner", "command"), [("node", "node --test"), ("vitest", "vitest run"), ("ava", "ava")]
)
@pytest.mark.parametrize(
    "start_it",
    [
        "execFileSync(process.execPath, ['src/cli.js'])",
        "await once(spawn('node', ['src/cli.js']), 'exit')",
        "await once(new Worker('./src/cli.js'), 'exit')",
    ],
)
def test_a_line_that_runs_in_a_started_program_is_not_named(make_world, runner, command, start_it):
    test = (
        f"{HEADS[runner]}import {{ execFileSync, spawn }} from 'node:child_process';\n"
        "import { once } from 'node:events';\nimport { Worker } from 'node:worker_threads';\n"
        "if (/gate_node|GATE_WORKER/.test(JSON.stringify([process.env, "
        "process.execArgv]))) throw 1;\n"
        f"test('starts', async (t) => {{ {start_it}; t.pass?.(); }});\n"
    )
    world, _ = project(make_world, runner, command, more={"test/cli.test.js": test})
    reply = play(world, {"src/cli.js": "console.log(1);\n", "src/other.js": "console.log(2);\n"})
    assert items(reply) == ["src/other.js never ran: no test loads it"]
    reply.is_("warn", "cannot know which lines ran in src/cli.js")


def test_a_script_that_a_test_evaluates_is_followed(make_world):
    test = (
        "+it('page', () => eval(require('fs').readFileSync('src/page.js', 'utf8') + "
        "'; shown()'));\n"
    )
    world, _ = project(make_world, "mocha", "mocha")
    page = "function shown() {\n  return 1;\n}\nfunction hidden() {\n  return 2;\n}\n"
    reply = play(world, {"src/page.js": page, "test/price.test.js": test})
    assert items(reply) == ["src/page.js:5 hidden never ran"]


def test_a_process_that_is_killed_proves_nothing(make_world):
    command = "node --test; node src/serve.js || true"
    serve = {"src/serve.js": "import('./price.js').then(() => process.kill(process.pid, 9));\n"}
    world, edits = project(make_world, "node", command, more=serve)
    play(world, edits).is_("warn", "ended before it could report", never="never ran")


def test_a_runner_that_gate_cannot_record(make_world):
    test = "import { test } from 'bun:test';\ntest('a', () => {});\n"
    world = start(make_world, "bun test", {"a.test.js": test}, needs=["bun"])
    reply = play(world, {"price.js": "console.log(1);\n"})
    reply.is_("warn", "tests pass (1).", "cannot know", "`bun test`", never="never ran")


@pytest.mark.parametrize("sign", ["-", "+"])
def test_a_wrapper_before_the_first_line_shifts_nothing(make_world, sign):
    test = f"""+
    const file = require.resolve("../src/page.ts");
    const {{ outputText }} = require("typescript").transpileModule(
      require("fs").readFileSync(file, "utf8"),
      {{ fileName: file, compilerOptions: {{ inlineSourceMap: true }} }},
    );
    const wrapper = "(function (one, rather, long, list, of, parameters) {{";
    const options = {{ filename: file, columnOffset: {sign}wrapper.length }};
    const script = `${{wrapper}}${{outputText}}\\n}})`;
    it("runs", () => require("vm").runInThisContext(script, options)());
    """
    world, _ = project(make_world, "mocha", "mocha", needs=["typescript"])
    page = "Math.abs(1);\nfunction hidden() {\n  return 2;\n}\n"
    reply = play(world, {"src/page.ts": page, "test/price.test.js": test})
    assert items(reply) == ["src/page.ts:3 hidden never ran"]


@pytest.mark.parametrize(("runner", "command"), [("vitest", "vitest run"), ("mocha", "mocha")])
def test_a_file_saved_with_a_bom_and_crlf_gives_the_same_lines(make_world, runner, command):
    world, edits = project(make_world, runner, command)
    play(world, edits)
    clean, text = untested(world), world.text("src/price.js")
    world.put({"src/price.js": text.replace("\n", "\r\n").encode("utf-8-sig")})
    assert untested(world) == clean != []


def test_branches_without_braces_in_a_component(make_world):
    more = {"tsconfig.json": '{"compilerOptions": {"jsx": "react", "jsxFactory": "Array.of"}}'}
    world, _ = project(make_world, "vitest", "vitest run", "ts", more)
    view = """\
        export default function View({ size }: { size: number }) {
          if (size > 5)
            return null;
          switch (size) {
            case 1:
              break;
            default:
              size++;
          }
          return <b onClick={() => size}>{size}</b>;
        }
        """
    test = "+import View from '../src/view';\ntest('view', ({ expect }) => "
    test += "expect(View({ size: 1 })).toBeTruthy());\n"
    reply = play(world, {"src/view.tsx": view, "test/price.test.ts": test})
    assert items(reply) == ["src/view.tsx:3,8 View never ran"]
