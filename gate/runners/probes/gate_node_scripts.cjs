// Finds the scripts that hold a changed file's code, and reads their counters at its statements.
"use strict";
const { existsSync, readFileSync, realpathSync, statSync } = require("fs");
const path = require("path");
const { unescape } = require("querystring");
const { fileURLToPath } = require("url");
const { loadMap, mappedOffsets, plainOffsets } = require("./gate_node_positions.cjs");

// Only V8 and source maps would end a line at these.
const OTHER_LINE_ENDS = /\r(?!\n)|[\u2028\u2029]/;
const clone = structuredClone; // The project may change an answer that gate has only overheard.
const read = (file) => readFileSync(file, "utf8").replace(/^\uFEFF/, "");
const isSameText = (one, other) => one.replace(/^\uFEFF|\r/g, "") === other.replace(/\r/g, "");

function fileOf(url) {
  const file = url.startsWith("file:") ? fileURLToPath(url) : url.replace(/\?.*/, "");
  return path.isAbsolute(file) && existsSync(file) ? realpathSync(file) : "";
}

// The count at an offset is that of the narrowest range around it. V8 lets the ranges of a class's
// initializers take in its methods, so theirs say nothing.
function hasRun(functions, offset) {
  let narrowest;
  for (const { functionName, ranges } of functions) {
    if (functionName.endsWith("_initializer>") && !ranges[0].count) continue;
    for (const range of ranges) {
      const width = range.endOffset - range.startOffset;
      const isAround = range.startOffset <= offset && offset < range.endOffset;
      if (isAround && (!narrowest || width <= narrowest.width)) narrowest = { width, count: range.count };
    }
  }
  return Boolean(narrowest && narrowest.count);
}

module.exports = (record, listed) => {
  const changed = listed.map(([number, file, heads]) => ({ number, file: realpathSync(file), heads, text: read(file) }));
  const filesByScript = new Map();
  let waiting = [];

  // A build's map names its sources. A build with no map is left for gate to judge by its path.
  function builtFrom(file) {
    const [, mapUrl] = /\/\/# sourceMappingURL=(\S+)\s*$/.exec(read(file)) || [];
    const map = loadMap(mapUrl, file);
    if (!map) record.note("script", record.text(file));
    return map ? changed.filter((each) => sourceIn(map, each) >= 0) : [];
  }

  function sourceIn(map, { file, text }) {
    const isCopy = (source, at) => path.basename(source) === path.basename(file) && isSameText(map.contents[at] || "", text);
    return map.sources.findIndex((source, at) => source === file || isCopy(source, at));
  }

  function filesIn({ url, functions }) {
    if (url.startsWith("node:")) return [];
    const named = changed.filter((each) => unescape(url).includes(path.basename(each.file)));
    if (/node_modules/.test(url) && !named.length) return [];
    const file = fileOf(url);
    // What `eval` or a fake browser runs has no file, and can be told only by its text.
    if (!file) return changed.filter((each) => named.includes(each) || each.text.length <= functions[0].ranges[0].endOffset);
    const same = changed.filter((each) => each.file === file || (named.includes(each) && read(file) === each.text));
    return same.length || /node_modules/.test(file) ? same : builtFrom(file);
  }

  // A list of offsets for each statement, or null if the script does not show where they are.
  function offsetsIn(script, source, each) {
    const file = fileOf(script.url);
    const isBuild = file && file !== each.file && read(file) !== each.text;
    const plain = !isBuild && plainOffsets(source, each.text, each.heads);
    if (plain || OTHER_LINE_ENDS.test(each.text)) return plain || null;
    const map = loadMap(script.sourceMapURL, file || each.file);
    const at = map && (!isBuild && map.sources.length === 1 ? 0 : sourceIn(map, each));
    if (!map || at < 0) return null;
    const content = map.contents[at];
    const isStale = content ? !isSameText(content, each.text) : isBuild && statSync(file).mtimeMs < statSync(each.file).mtimeMs;
    return isStale ? null : mappedOffsets(script, source, map, at, each.heads);
  }

  function settleOne(counted, script, source, each) {
    const offsets = script && source !== undefined && offsetsIn(script, source, each);
    if (!offsets) {
      if (counted.url.includes(path.basename(each.file)) || fileOf(counted.url)) record.note("unseen", each.number);
      return;
    }
    const lines = (test) => each.heads.filter((_, at) => offsets[at].some(test)).map(([line]) => line);
    record.note("loaded", each.number, ...lines(() => true));
    record.note("ran", each.number, ...lines((offset) => hasRun(counted.functions, offset)));
  }

  return {
    add(scripts) {
      for (const counted of scripts) {
        // A runner may load one file many times.
        const key = /[\\/]/.test(counted.url) ? counted.url : counted.scriptId;
        try {
          if (!filesByScript.has(key)) filesByScript.set(key, filesIn(counted));
          const files = filesByScript.get(key);
          if (files.length) waiting.push([clone(counted), files]);
        } catch {
          record.note("lost");
        }
      }
    },

    // Only the debugger knows the text that V8 was given, after every transform and wrapper.
    settle(session, ask) {
      if (!waiting.length) return;
      const scripts = new Map();
      const onParsed = ({ params }) => scripts.set(params.scriptId, params);
      session.on("Debugger.scriptParsed", onParsed);
      ask("Debugger.enable");
      ask("Debugger.setSkipAllPauses", { skip: true });
      session.off("Debugger.scriptParsed", onParsed);
      for (const [counted, files] of waiting) {
        const { scriptSource } = ask("Debugger.getScriptSource", { scriptId: counted.scriptId }) || {};
        try {
          for (const each of files) settleOne(counted, scripts.get(counted.scriptId), scriptSource, each);
        } catch {
          record.note("lost");
        }
      }
      waiting = [];
    },
  };
};
