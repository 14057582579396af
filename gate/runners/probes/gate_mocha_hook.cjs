// Records the events of mocha's runner, whichever reporter the project uses.
"use strict";
const childProcess = require("child_process");
const EventEmitter = require("events");

function describeError(error) {
  const stack = String(error.stack || "");
  return stack.includes(error.message) ? stack : `${error.message}\n${stack}`;
}

function listen(runner, run) {
  const record = (test, outcome, trace) =>
    run.record(test.file || (test.parent || {}).file || "", test.titlePath(), outcome, trace);
  runner.on("pass", (test) => record(test, "passed"));
  runner.on("pending", (test) => record(test, "skipped"));
  runner.on("fail", (test, error) => record(test, "failed", describeError(error)));
  runner.on("end", () => run.end(!runner._abort));
}

function keepChosen(root, chosen) {
  const isChosen = ({ file = "" }) => chosen.includes(file.replace(/\\/g, "/"));
  root.suites = root.suites.filter(isChosen);
  root.tests = root.tests.filter(isChosen);
}

const isStart = (script) => /\/(_?mocha(\.js)?|mocha\/lib\/cli\/cli\.c?js)$/.test(script);

module.exports = ({ script, chosen, begin, recordLines }) => {
  if (!isStart(script)) return;
  const env = { ...process.env };
  const run = begin("mocha");
  recordLines({ workers: /\/mocha\/lib\/nodejs\/worker\./ });

  // When it is given options for Node, mocha starts itself again, and that process does the work.
  const { spawn } = childProcess;
  function spawnWithProbe(program, args, options) {
    if (!/mocha.lib.cli.cli\.c?js/.test(String(args))) return spawn.apply(this, arguments);
    run.cancel();
    return spawn(program, args, { ...options, env });
  }
  childProcess.spawn = spawnWithProbe;

  const { emit } = EventEmitter.prototype;
  EventEmitter.prototype.emit = function (event, ...details) {
    if (event === "start" && this.suite && typeof this.grep === "function") {
      EventEmitter.prototype.emit = emit;
      if (childProcess.spawn === spawnWithProbe) childProcess.spawn = spawn;
      if (chosen) keepChosen(this.suite, chosen);
      listen(this, run);
    }
    return emit.call(this, event, ...details);
  };
};
module.exports.isStart = isStart;
