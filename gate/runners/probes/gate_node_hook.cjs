// `node --test` runs in one process, which prints the results, and starts another for each file.
"use strict";
const fs = require("fs");
const path = require("path");

// A launcher may label, mix or shorten what several runs print, so each run keeps its own copy.
// gate/runners/results/copied_output.py has the format.
function copyOutput(file) {
  const { writeSync } = fs; // without isolation, tests run in this process and may replace it
  const descriptor = fs.openSync(file, "a");
  writeSync(descriptor, JSON.stringify([process.cwd(), ...process.execArgv, ...process.argv.slice(1)]) + "\n");
  for (const stream of [process.stdout, process.stderr]) {
    const { write } = stream;
    stream.write = function (chunk, ...rest) {
      const isDrained = write.call(this, chunk, ...rest);
      writeSync(descriptor, chunk);
      return isDrained;
    };
  }
}

// A file that declared no test is reported as one passing test, even if its process was ended
// before its tests were reached. This notes each file that calls `process.exit`.
function noteExit(script, scratch) {
  const exit = process.exit;
  process.exit = function (...code) {
    if (process.moduleLoadList.includes("NativeModule test")) {
      fs.appendFileSync(path.join(scratch, "node.exited"), script + "\n");
    }
    return exit.apply(this, code);
  };
}

const isStart = () => process.execArgv.includes("--test") && !process.env.NODE_TEST_CONTEXT;

module.exports = ({ script, scratch, chosen, hide, fileFor, recordLines }) => {
  if (process.env.NODE_TEST_CONTEXT) {
    hide();
    if (chosen && !chosen.includes(script)) process.exit(0);
    noteExit(script, scratch);
  } else if (isStart() && require("worker_threads").isMainThread) {
    const options = process.execArgv.join(" ");
    if (/test-isolation[= ]none/.test(options)) hide();
    if (/test-isolation[= ]none|test-global-setup/.test(options)) recordLines();
    copyOutput(fileFor("node", "out"));
  }
};
module.exports.isStart = isStart;
