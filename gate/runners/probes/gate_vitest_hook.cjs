// Adds a reporter to vitest once it has made the project's own. One on the command line would
// displace those of the configuration.
"use strict";
const fs = require("fs");
const { createRequire } = require("module");
const path = require("path");
const { pathToFileURL } = require("url");

function describeError(error) {
  const compared = error.diff ? `\n${error.diff}` : "";
  const frames = (error.stack || "").split("\n").filter((line) => /^\s+at /.test(line));
  const [first] = error.stacks || [];
  if (first) frames.unshift(`    at ${first.file}:${first.line}:${first.column}`);
  return [`${error.name || "Error"}: ${error.message}${compared}`, ...frames].join("\n");
}

function outcomeOf(task, state) {
  if (state === "fail") return "failed";
  return state === "pass" && !task.fails ? "passed" : "skipped";
}

function record(run, files, errors) {
  let finished = true;
  const visit = (file, task, titles) => {
    const { state = task.mode, errors: thrown = [] } = task.result || {};
    const trace = thrown.map(describeError).join("\n");
    if (task.tasks) {
      if (state === "fail" && trace) run.record(file, titles, "failed", trace);
      for (const child of task.tasks) visit(file, child, [...titles, child.name]);
    } else {
      if (state === "run" || state === "queued") finished = false;
      run.record(file, titles, outcomeOf(task, state), trace);
    }
  };
  // Several projects may run one file. Its tests are numbered by their order, which must not vary.
  const byProject = (one, other) => (one.projectName || "").localeCompare(other.projectName || "");
  for (const file of [...files].sort(byProject)) visit(file.filepath, file, []);
  for (const error of errors) run.record("unhandled error", [], "failed", describeError(error));
  run.end(finished);
}

// vitest 2 calls only `onFinished`, 3 both methods, and later versions only `onTestRunEnd`.
function reporterFor(run, vitest) {
  let isRecorded = false;
  function onFinished(files = [], errors = []) {
    if (!isRecorded) record(run, files, vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : errors);
    isRecorded = true;
  }
  return { onFinished, onTestRunEnd: (modules, errors) => onFinished(modules.map((each) => each.task), errors) };
}

function before(prototype, name, listener) {
  const method = prototype[name];
  prototype[name] = function (...args) {
    listener(this);
    return method.apply(this, args);
  };
}

// Calls `join` with the running vitest. That has a server to start first, so this is in time.
async function watchForStart(script, join) {
  const load = (file) => import(pathToFileURL(file));
  const chunks = path.join(script, "../dist/chunks");
  const names = fs.existsSync(chunks) ? fs.readdirSync(chunks) : [];
  for (const name of names.filter((each) => each.startsWith("cli-api."))) {
    const exported = Object.values(await load(path.join(chunks, name)));
    const Vitest = exported.find((each) => each && each.name === "Vitest");
    if (Vitest && Vitest.prototype.report) return before(Vitest.prototype, "report", join);
  }
  // That class is not public. This one is, but a project can put its own in its place.
  const { BaseSequencer } = await load(createRequire(script).resolve("vitest/node"));
  before(BaseSequencer.prototype, "sort", (sequencer) => join(sequencer.ctx));
}

const isStart = (script) => /\/vitest(\.mjs)?$/.test(script) && !/^(list|bench|init|--version)$/.test(process.argv[2]);

module.exports = ({ script, chosen, wantsLines, begin, recordLines }) => {
  if (!isStart(script)) return;
  const run = begin("vitest");
  recordLines({
    inDetail: false,
    workers: /\/(tinypool\/dist\/(esm\/)?entry|vitest\/dist\/workers)\//,
    helpers: /\/vitest\/dist\/workers\/watchdog/,
  });
  if (chosen) process.argv.splice(process.argv[2] === "run" ? 3 : 2, 0, ...chosen);
  let hasJoined = false;
  function join(vitest) {
    if (hasJoined) return;
    hasJoined = true;
    // vitest 5 puts a module's source map into its script only for a debugger.
    if (wantsLines && vitest.configOverride) {
      vitest.configOverride.inspector = { ...vitest.configOverride.inspector, openInMainProcess: true };
    }
    vitest.reporters.push(reporterFor(run, vitest));
  }
  watchForStart(fs.realpathSync(script), join).catch(() => {});
  process.on("exit", () => {
    if (!hasJoined) run.cancel(); // gate then reads vitest's text
  });
};
module.exports.isStart = isStart;
