// Preloaded into every Node process of a check through NODE_OPTIONS. It hands the probe of each
// expected runner the means to record a run. gate/runners/results/probe_output.py has the format.
"use strict";
const fs = require("fs");
const path = require("path");
const { isMainThread } = require("worker_threads");

const WANTED = "GATE_RUNNERS";
const ASK = "GATE_ASK";
const MOST_TEXT = 20000;
const scratch = path.dirname(__dirname);
const slashed = (file) => file.split(path.sep).join("/");
const fileFor = (runner, ending) => path.join(scratch, `${runner}.${Date.now()}-${process.pid}.${ending}`);
const preload = `--require "${slashed(__filename)}"`;
const folder = path.join(scratch, "lines");
const wantsLines = fs.existsSync(path.join(folder, "javascript.json"));
const recordLines = wantsLines ? require("./gate_node_lines.cjs")({ folder, preload, atVeryEnd }) : () => {};
const chosenFile = path.join(scratch, "chosen.json");
// If only some tests are to run, these are their files.
const chosen = fs.existsSync(chosenFile) ? Object.keys(JSON.parse(fs.readFileSync(chosenFile, "utf8"))) : null;

// Takes gate out of the environment, so that no test sees it and no inner run is recorded.
function hide() {
  const set = (name, value) => (value ? (process.env[name] = value) : delete process.env[name]);
  delete process.env[WANTED];
  delete process.env[ASK];
  delete process.env.GATE_WORKER;
  for (const name of ["PYTHONPATH", "PATH"]) {
    const entries = (process.env[name] || "").split(path.delimiter);
    const kept = entries.filter((entry) => path.dirname(path.normalize(entry)) !== scratch);
    if (kept.length < entries.length) set(name, kept.join(path.delimiter));
  }
  const options = process.env.NODE_OPTIONS || "";
  set("NODE_OPTIONS", options.replace(` ${preload}`, "").replace(preload, "").trimStart());
  // A newer `node --test` also hands its options on as arguments.
  const at = process.execArgv.findIndex((word) => word.endsWith(slashed(__filename)));
  if (at >= 0) process.execArgv.splice(...(process.execArgv[at].startsWith("-") ? [at, 1] : [at - 1, 2]));
}

// Starts the record of one run. A record with no end shows that the run broke off.
function begin(runner) {
  hide();
  const file = fileFor(runner, "jsonl");
  // Tests that run in this process may replace these functions, or the whole file system.
  const { writeSync, unlinkSync } = fs;
  const { stringify } = JSON;
  const descriptor = fs.openSync(file, "a");
  const write = (record) => writeSync(descriptor, stringify(record) + "\n");
  return {
    record(testFile, titles, outcome, trace = "") {
      const test = [slashed(testFile), ...titles].filter(Boolean).join(" > ");
      // In JavaScript only a test can skip itself, as the code under test has no handle on it.
      const skip = outcome === "skipped" ? { origin: slashed(testFile) } : {};
      write({ test, outcome, trace: trace.slice(0, MOST_TEXT), ...skip });
    },
    end: (finished) => write({ finished }),
    cancel: () => unlinkSync(file),
  };
}

// Calls `end` with the exit status. The project's own listeners come first, as they may change it.
function atVeryEnd(end) {
  const { emit, reallyExit } = process;
  process.emit = function (event, ...details) {
    try {
      return emit.call(this, event, ...details);
    } finally {
      if (event === "exit" && this === process && process._exiting) end(process.exitCode);
    }
  };
  // A listener that calls `process.exit` ends the process at once.
  process.reallyExit = function (status) {
    end(status);
    return reallyExit.call(this, status);
  };
}

// The probes in the agent's shell record nothing themselves. gate names others that do.
function askGate(runner, isEntry) {
  const { ask, noteEnd } = require("./gate_node_ask.cjs");
  const { [ASK]: asked, ...before } = process.env;
  hide();
  const answer = asked ? ask(asked, runner) : {};
  if ("status" in answer) process.exit(answer.status);
  Object.assign(process.env, isEntry ? answer.env : before);
  if (answer.scratch) {
    require(path.join(answer.scratch, "node_modules", path.basename(__filename)));
    atVeryEnd((status) => noteEnd(answer.scratch, status));
  }
}

function record(hooks) {
  if (process.env.GATE_WORKER) {
    hide();
    recordLines({ isWorker: true });
  }
  for (const hook of hooks) hook({ script, scratch, chosen, wantsLines, hide, begin, fileFor, recordLines });
  // Package managers, linters and compilers run none of the project's code, and counting slows them.
  const isTool = /\/node_modules\/|\/(npm|npx|pnpm|yarn[^/]*|corepack)$/.test(script) || process.execArgv.includes("--test");
  if (runners !== undefined && !isTool && isMainThread) recordLines();
}

const script = slashed(process.argv[1] || "");
const runners = process.env[WANTED];
const hookOf = (runner) => path.join(__dirname, `gate_${runner}_hook.cjs`);
const expected = (runners || "").split(",").filter((runner) => fs.existsSync(hookOf(runner)));
const isEntry = fs.existsSync(path.join(scratch, "entry"));
const started = isMainThread && expected.find((runner) => require(hookOf(runner)).isStart(script));
if (started && (isEntry || process.env[ASK])) askGate(started, isEntry);
if (!isEntry) record(expected.map((runner) => require(hookOf(runner))));
