// Records the events that ava's main process gathers from its workers. ava has no reporter option.
"use strict";
const fs = require("fs");
const path = require("path");
const { pathToFileURL } = require("url");

// These events fail a file as a whole.
const BROKEN = {
  "uncaught-exception": "Uncaught exception",
  "unhandled-rejection": "Unhandled rejection",
  "internal-error": "Internal error",
  "missing-ava-import": "The file does not import ava.",
  "process-exit": "The file called process.exit().",
  "worker-failed": "The file's worker failed.",
  timeout: "Timed out while running tests.",
};

function describeError(error = {}) {
  const details = (error.formattedDetails || error.values || []).flatMap((each) => [each.label, each.formatted]);
  const frames = String(error.stack || "").split("\n").filter((line) => /^\s+at /.test(line));
  if (error.source) frames.unshift(`    at ${error.source.file}:${error.source.line}:1`);
  const name = error.message && error.name !== "AssertionError" ? `${error.name}: ` : "";
  return [name + (error.message || error.formattedError || ""), ...details, ...frames].filter(Boolean).join("\n");
}

function record(run, { type, testFile = "ava", title, err, skip, todo, knownFailing }) {
  if (type === "test-passed") run.record(testFile, [title], knownFailing ? "skipped" : "passed");
  else if (type === "selected-test" && (skip || todo)) run.record(testFile, [title], "skipped");
  else if (/^(test|hook)-failed$/.test(type)) run.record(testFile, [title], "failed", describeError(err));
  else if (type in BROKEN) run.record(testFile, [], "failed", `${BROKEN[type]}\n${describeError(err)}`);
}

const isStart = (script) => /\/ava(\/entrypoints\/cli\.m?js)?$/.test(script);

module.exports = ({ script, chosen, hide, begin, recordLines }) => {
  if (!isStart(script)) return;
  hide();
  recordLines({ inDetail: false, workers: /\/ava\/lib\/worker\// });
  if (chosen) process.argv.splice(2, 0, ...chosen.map((each) => path.relative("", each)));
  const file = path.join(fs.realpathSync(script), "../../lib/run-status.js");
  // ava loads this module too, and has far more to load before a test can start. If the module is
  // not there, nothing is recorded, and gate reads ava's text.
  import(pathToFileURL(file)).then(({ default: RunStatus }) => {
    const run = begin("ava");
    const { emitStateChange } = RunStatus.prototype;
    let stats;
    RunStatus.prototype.emitStateChange = function (event) {
      stats = this.stats;
      record(run, event);
      return emitStateChange.call(this, event);
    };
    process.on("exit", () => run.end(Boolean(stats) && stats.remainingTests === 0));
  }, () => {});
};
module.exports.isStart = isStart;
