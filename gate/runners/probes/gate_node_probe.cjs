// Preloaded into every Node process of a check through NODE_OPTIONS. It hands the probe of each
// expected runner the means to record a run. gate/runners/results/probe_output.py has the format.
"use strict";
const fs = require("fs");
const path = require("path");

const WANTED = "GATE_RUNNERS";
const MOST_TEXT = 20000;
const scratch = path.dirname(__dirname);
const slashed = (file) => file.split(path.sep).join("/");
const fileFor = (runner, ending) => path.join(scratch, `${runner}.${Date.now()}-${process.pid}.${ending}`);
const preload = `--require "${slashed(__filename)}"`;
const folder = path.join(scratch, "lines");
const wantsLines = fs.existsSync(path.join(folder, "javascript.json"));
const recordLines = wantsLines ? require("./gate_node_lines.cjs")({ folder, preload }) : () => {};
const chosenFile = path.join(scratch, "chosen.json");
// If only some tests are to run, these are their files.
const chosen = fs.existsSync(chosenFile) ? Object.keys(JSON.parse(fs.readFileSync(chosenFile, "utf8"))) : null;

// Takes gate out of the environment, so that no test sees it and no inner run is recorded.
function hide() {
  const set = (name, value) => (value ? (process.env[name] = value) : delete process.env[name]);
  delete process.env[WANTED];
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

const script = slashed(process.argv[1] || "");
const runners = process.env[WANTED];
if (process.env.GATE_WORKER) {
  hide();
  recordLines({ isWorker: true });
}
for (const runner of (runners || "").split(",")) {
  const probe = path.join(__dirname, `gate_${runner}_hook.cjs`);
  if (fs.existsSync(probe)) require(probe)({ script, scratch, chosen, wantsLines, hide, begin, fileFor, recordLines });
}
// Package managers, linters and compilers run none of the project's code, and counting slows them.
const isTool = /\/node_modules\/|\/(npm|npx|pnpm|yarn[^/]*|corepack)$/.test(script) || process.execArgv.includes("--test");
if (runners !== undefined && !isTool && require("worker_threads").isMainThread) recordLines();
