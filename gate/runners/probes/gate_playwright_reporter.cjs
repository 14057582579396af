// Playwright loads this beside the project's own reporters, through PW_TEST_REPORTER.
// gate/runners/results/probe_output.py has the format of what it records.
"use strict";
const fs = require("fs");
const path = require("path");

const MOST_TEXT = 20000;
const slashed = (file) => file.split(path.sep).join("/");

function traceOf(error = {}) {
  const { message = error.value || "", stack = "", location } = error;
  const place = location ? `\n    at ${location.file}:${location.line}:${location.column}` : "";
  return (/\n\s+at /.test(stack) ? stack : message + place).slice(0, MOST_TEXT);
}

function nameOf(test) {
  const titles = [test.title];
  let suite = test.parent;
  // The suites above the groups are the file's, the project's and the root.
  for (; suite.parent.parent.parent; suite = suite.parent) titles.unshift(suite.title);
  const project = suite.parent.title;
  return [slashed(suite.location.file), ...titles].filter(Boolean).join(" > ") + (project ? `[${project}]` : "");
}

module.exports = class GateReporter {
  constructor() {
    // No test is to see gate, and no inner run is to be recorded.
    delete process.env.PW_TEST_REPORTER;
    delete process.env.GATE_RUNNERS;
    this.file = path.join(path.dirname(__dirname), `playwright.${Date.now()}-${process.pid}.jsonl`);
    fs.appendFileSync(this.file, "");
  }

  printsToStdio() {
    return false;
  }

  write(record) {
    fs.appendFileSync(this.file, JSON.stringify(record) + "\n");
  }

  onBegin(config, suite) {
    this.suite = suite;
  }

  // A file that cannot be loaded is reported as one failing test. The output tells of other errors.
  onError(error) {
    if (error.location) this.write({ test: slashed(error.location.file), outcome: "failed", trace: traceOf(error) });
    this.hasBroken = !/No tests found/.test(error.message) || this.hasBroken;
  }

  onEnd({ status }) {
    for (const each of this.suite ? this.suite.allTests() : []) {
      const test = nameOf(each);
      const verdict = each.outcome();
      if (verdict === "unexpected") {
        const error = each.results.map((result) => result.error).find(Boolean);
        this.write({ test, outcome: "failed", trace: traceOf(error || { message: "It passed, and was expected to fail." }) });
      } else if (verdict === "skipped" || each.expectedStatus === "failed") {
        this.write({ test, outcome: "skipped", origin: slashed(each.location.file) });
      } else {
        if (verdict === "flaky") this.write({ test, outcome: "rerun" });
        this.write({ test, outcome: "passed" });
      }
    }
    this.write({ finished: !this.hasBroken && (status === "passed" || status === "failed") });
  }
};
