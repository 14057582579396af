// Asks gate, as a runner starts, whether to record it or to leave it out.
// gate/execution/own_runs/asking.py has the exchange.
"use strict";
const { spawnSync } = require("child_process");
const { realpathSync, writeFileSync } = require("fs");
const path = require("path");

const PATIENCE = 60000;

exports.ask = (script, runner) => {
  const [, program, ...args] = process.argv;
  const isOwn = runner === "node"; // Its flags are Node's own.
  try {
    const file = isOwn ? "" : realpathSync(program);
    const packages = /^.*?\/node_modules(?=\/)/.exec(file) || [path.resolve("node_modules")];
    const start = {
      runner,
      folder: realpathSync("."),
      args: isOwn ? [...process.execArgv, ...process.argv.slice(1)] : args,
      interpreter: [realpathSync(process.execPath), file, ...(isOwn ? [] : process.execArgv)],
      programs: path.join(packages[0], ".bin"),
    };
    return JSON.parse(spawnSync("/bin/sh", [script], { input: JSON.stringify(start), timeout: PATIENCE }).stdout);
  } catch {
    return {}; // gate may have been removed.
  }
};

exports.noteEnd = (scratch, status) => {
  try {
    writeFileSync(path.join(scratch, "end.json"), JSON.stringify({ status: Number(status || 0) }));
  } catch {} // The call has ended, and this process has outlived it.
};
