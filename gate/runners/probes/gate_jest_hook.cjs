// Records what jest's command line gets back from `runCLI`. No option is added, so the project's
// own reporters and results processor work as they always do.
"use strict";
const Module = require("module");

function outcomeOf({ status, failing }) {
  if (status === "failed") return "failed";
  return status === "passed" && !failing ? "passed" : "skipped";
}

function record(run, results) {
  for (const file of results.testResults) {
    for (const test of file.testResults) {
      const titles = [...test.ancestorTitles, test.title];
      run.record(file.testFilePath, titles, outcomeOf(test), test.failureMessages.join("\n"));
    }
    if (file.testExecError) run.record(file.testFilePath, [], "failed", file.failureMessage || "");
  }
  run.end(!results.wasInterrupted);
}

module.exports = ({ chosen, begin, recordLines }) => {
  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    const loaded = load.call(this, request, parent, ...rest);
    if (request !== "@jest/core" || !/jest-cli/.test(parent && parent.filename)) return loaded;
    async function runCLI(argv, ...others) {
      Module._load = load;
      if (argv.listTests || argv.showConfig || argv.clearCache) return loaded.runCLI(argv, ...others);
      const run = begin("jest");
      recordLines({ workers: /\/jest-worker\/build\// });
      if (chosen) Object.assign(argv, { _: chosen, runTestsByPath: true });
      const ended = await loaded.runCLI(argv, ...others);
      if (ended.results && ended.results.testResults) record(run, ended.results);
      else run.cancel(); // the project's processor returned something else, so gate reads the text
      return ended;
    }
    return { ...loaded, runCLI };
  };
};
module.exports.isStart = (script) => /\/jest(\.js)?$/.test(script);
