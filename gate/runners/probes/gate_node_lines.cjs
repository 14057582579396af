// Records which changed statements run in this process or thread, from V8's own counters.
// gate/runners/results/lines.py has the format.
"use strict";
const { appendFileSync, readFileSync, readdirSync } = require("fs");
const path = require("path");
const { threadId } = require("worker_threads");

function openRecord(folder) {
  const file = path.join(folder, `javascript.${process.pid}-${threadId}.txt`);
  const note = (...words) => {
    try {
      appendFileSync(file, words.join(" ") + "\n");
    } catch {} // The check has ended, and this process has outlived it.
  };
  const text = (word) => "x" + Buffer.from(String(word)).toString("hex");
  return { note, text };
}

// A session of the same thread answers at once.
function asker(session, post = session.post) {
  return (method, parameters) => {
    let answer;
    post.call(session, method, parameters, (error, result) => (answer = result));
    return answer;
  };
}

// Reading the counters resets them, so a second reader would turn the project's own report to 0%.
// gate therefore steps aside when the project starts to count, and listens to what it is told.
function countWithInspector(tally, record, inDetail) {
  const { Session } = require("inspector");
  const { post } = Session.prototype;
  const own = new Session();
  own.connect();
  const ask = asker(own, post);
  let counting = own;
  const take = () => tally.add(asker(counting, post)("Profiler.takePreciseCoverage").result);

  function begin() {
    counting = own;
    ask("Profiler.startPreciseCoverage", { callCount: inDetail, detailed: inDetail });
  }

  // A fault of gate's must not reach the project's own call.
  function safely(action) {
    try {
      action();
    } catch {
      record.note("lost");
    }
  }

  Session.prototype.post = function (method, ...rest) {
    const isEnd = method === "Profiler.stopPreciseCoverage" || method === "Profiler.disable";
    if (method === "Profiler.startPreciseCoverage") {
      safely(take);
      if (counting === own) ask("Profiler.stopPreciseCoverage");
      counting = this;
    } else if (method === "Profiler.takePreciseCoverage") {
      const callback = typeof rest[rest.length - 1] === "function" ? rest.pop() : () => {};
      rest.push((error, answer) => {
        if (answer) tally.add(answer.result);
        callback(error, answer);
      });
    } else if (isEnd) {
      safely(take);
      safely(() => tally.settle(own, ask));
      ask("Debugger.disable"); // This drops the counters, which is harmless only now.
    }
    const posted = post.call(this, method, ...rest);
    if (isEnd) begin();
    return posted;
  };
  ask("Profiler.enable");
  begin();
  return () => {
    take();
    tally.settle(own, ask);
  };
}

// Under c8 and Node's own coverage, Node writes the counters to files, which those tools add up.
function countWithFiles(tally, folder) {
  return () => {
    require("v8").takeCoverage();
    const own = new RegExp(`^coverage-${process.pid}-\\d+-${threadId}\\.json$`);
    const names = readdirSync(folder).filter((name) => own.test(name));
    if (!names.length) throw new Error("Node wrote no coverage");
    for (const name of names) tally.add(JSON.parse(readFileSync(path.join(folder, name), "utf8")).result);
    const session = new (require("inspector").Session)();
    session.connect();
    tally.settle(session, asker(session));
  };
}

// Returns a function that ends the record. Until it has been called, the record proves nothing.
function count(record, changed, { inDetail, atVeryEnd }) {
  const tally = require("./gate_node_scripts.cjs")(record, changed);
  const folder = process.env.NODE_V8_COVERAGE;
  record.note("lost");
  const finish = folder ? countWithFiles(tally, path.resolve(folder)) : countWithInspector(tally, record, inDetail);
  let hasEnded = false;
  function end() {
    if (hasEnded) return;
    hasEnded = true;
    try {
      finish();
      record.note("found");
    } catch {} // The record then stays open.
  }
  atVeryEnd(end);
  return end;
}

// Returns a function that starts the record. A runner's own process seldom runs the project's code,
// so there it is enough, and far cheaper, to know which functions were called.
module.exports = ({ folder, preload, atVeryEnd }) => {
  const record = openRecord(folder);
  const changed = JSON.parse(readFileSync(path.join(folder, "javascript.json"), "utf8"));
  let hasStarted = false;
  return ({ inDetail = true, isWorker = false, workers = /(?!)/, helpers = /(?!)/ } = {}) => {
    if (hasStarted) return;
    hasStarted = true;
    const children = require("./gate_node_children.cjs");
    children.watch(record, { workers, helpers, preload, waitsForCounts: changed.length > 0 });
    try {
      const end = changed.length ? count(record, changed, { inDetail, atVeryEnd }) : () => {};
      if (isWorker) children.endWhenAsked(end);
      if (isWorker) record.note("found");
    } catch {
      record.note("lost"); // This Node has no inspector, or may not use it.
    }
  };
};
