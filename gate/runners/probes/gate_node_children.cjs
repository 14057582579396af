// Watches the processes and threads that this one starts. A runner's own workers get the recorder.
// What a test starts sees nothing of gate, and is only noted.
"use strict";
const childProcess = require("child_process");
const { syncBuiltinESMExports } = require("module");
const path = require("path");
const { clearInterval, setInterval, setTimeout } = require("timers");
const { fileURLToPath } = require("url");
const threads = require("worker_threads");

// Node hands a message with such a `cmd` to no listener of the runner's or a test's.
const END = "NODE_GATE_END";
const PATIENCE = 5000;
const { BroadcastChannel } = threads;

const withRecorder = (env, preload) => ({
  ...env,
  NODE_OPTIONS: `${env.NODE_OPTIONS || ""} ${preload}`.trimStart(),
  GATE_WORKER: "1",
});

// A runner kills its workers, and a killed process runs no exit handler.
function waitBeforeKill(child) {
  const { kill } = child;
  child.kill = (signal = "SIGTERM") => {
    if (!child.connected) return kill.call(child, signal);
    child.send({ cmd: END, signal }, () => {});
    setTimeout(() => kill.call(child, signal), PATIENCE).unref();
    return (child.killed = true);
  };
}

function waitBeforeTerminate(worker) {
  const { terminate, threadId } = worker;
  worker.terminate = async () => {
    const channel = new BroadcastChannel(`${END} ${threadId}`);
    // A thread that is still starting would miss a single message.
    const asking = setInterval(() => channel.postMessage("end"), 20);
    await new Promise((resolve) => {
      if (worker.threadId < 0) resolve();
      channel.onmessage = resolve;
      channel.postMessage("end");
      worker.once("exit", resolve);
      setTimeout(resolve, PATIENCE).unref();
    });
    clearInterval(asking);
    channel.close();
    return terminate.call(worker);
  };
}

exports.endWhenAsked = (end) => {
  if (threads.isMainThread) {
    const kill = process.kill.bind(process);
    process.on("internalMessage", ({ cmd, signal }) => {
      if (cmd !== END) return;
      end();
      kill(process.pid, signal);
    });
    return;
  }
  const channel = new BroadcastChannel(`${END} ${threads.threadId}`);
  channel.onmessage = () => {
    end();
    channel.postMessage("ended");
  };
  channel.unref();
};

// `workers` matches the scripts in which the runner runs tests, and `helpers` its other scripts.
exports.watch = (record, { workers, helpers, preload, waitsForCounts }) => {
  // A pool may name its script as `index.js/../entry/process.js`.
  const slashed = (word) => path.posix.normalize(String(word).replace(/\\/g, "/"));
  const isWorker = (word) => workers.test(slashed(word));
  function noteStart(words, env, cwd) {
    const hasProbe = String(env.NODE_OPTIONS).includes(preload);
    const folder = path.resolve(cwd instanceof URL ? fileURLToPath(cwd) : String(cwd || ""));
    record.note("start", Number(hasProbe), ...[env.PATH || "", folder, ...words].map(record.text));
  }

  const { spawn } = childProcess.ChildProcess.prototype;
  childProcess.ChildProcess.prototype.spawn = function (options) {
    const env = Object.fromEntries((options.envPairs || []).map((pair) => pair.split(/=(.*)/s)));
    const words = [options.file, ...(options.args || []).slice(1)];
    if (words.some((word) => helpers.test(slashed(word)))) return spawn.call(this, options);
    if (options.file !== process.execPath || !words.some(isWorker)) {
      noteStart(words, env, options.cwd);
      return spawn.call(this, options);
    }
    record.note("lost"); // The worker takes this back.
    if (waitsForCounts) waitBeforeKill(this);
    const envPairs = Object.entries(withRecorder(env, preload)).map((pair) => pair.join("="));
    return spawn.call(this, { ...options, envPairs });
  };

  for (const name of ["spawnSync", "execFileSync", "execSync"]) {
    const run = childProcess[name];
    childProcess[name] = function (file, ...rest) {
      const words = [file, ...(rest.find(Array.isArray) || [])];
      const options = rest.find((each) => each && !Array.isArray(each)) || {};
      const isLine = name === "execSync" || options.shell;
      noteStart(isLine ? ["sh", "-c", words.join(" ")] : words, options.env || process.env, options.cwd);
      if (options.input && words.slice(1).every((word) => String(word).startsWith("-"))) {
        record.note("input", record.text(options.input));
      }
      return run.call(this, file, ...rest);
    };
  }

  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [file, options = {}], target) {
      const script = String(file).startsWith("file:") ? fileURLToPath(file) : String(file);
      if (!isWorker(script) || options.env === threads.SHARE_ENV) {
        noteStart([process.execPath, ...(options.eval ? ["-e"] : []), script], {}, "");
        return Reflect.construct(Worker, [file, options], target);
      }
      record.note("lost");
      const env = withRecorder(options.env || process.env, preload);
      const worker = Reflect.construct(Worker, [file, { ...options, env }], target);
      if (waitsForCounts) waitBeforeTerminate(worker);
      return worker;
    },
  });
  syncBuiltinESMExports();
};
