// Says where a file's statements stand in the script that was made of it. A statement's head is
// [line, column, end line, end column], with lines from 1 and columns from 0.
"use strict";
const { existsSync, readFileSync } = require("fs");
const path = require("path");
const { fileURLToPath } = require("url");

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

function lineStarts(text, lineEnd) {
  return [0, ...[...text.matchAll(lineEnd)].map((found) => found.index + found[0].length)];
}

// Node replaces TypeScript's types by spaces, so that all else keeps its place.
function isStripped(source, text) {
  if (source.length < text.length) return false;
  for (let at = 0; at < text.length; at++) {
    if (source[at] !== text[at] && (text[at] === "\n" || !/[\s;()]/.test(source[at]))) return false;
  }
  return true;
}

// For a script that holds the file as it is. Returns null for any other.
exports.plainOffsets = (source, text, heads) => {
  const body = text.replace(/^#!.*/, ""); // Loaders blank or drop this line.
  const found = source.indexOf(body);
  if (found < 0 && !isStripped(source, text)) return null;
  const shift = found < 0 ? 0 : found - (text.length - body.length);
  const starts = lineStarts(text, /\n/g);
  return heads.map(([line, column]) => [shift + starts[line - 1] + column]);
};

// `file` is the script that names the map. Returns null if there is none that gate can read.
exports.loadMap = (url, file) => {
  const [, encoded] = /^data:[^,]*;base64,(.*)/.exec(url || "") || [];
  const location = encoded ? file : path.resolve(path.dirname(file), url || "");
  if (!url || !existsSync(location)) return null;
  const map = JSON.parse(encoded ? Buffer.from(encoded, "base64") : readFileSync(location));
  if (typeof map.mappings !== "string") return null;
  const resolved = (source) =>
    source.startsWith("file:") ? fileURLToPath(source) : path.resolve(path.dirname(location), map.sourceRoot || "", source);
  return { mappings: map.mappings, sources: map.sources.map((each) => resolved(each || "")), contents: map.sourcesContent || [] };
};

function numbersIn(segment) {
  const numbers = [];
  let value = 0;
  let shift = 0;
  for (const character of segment) {
    const digit = DIGITS.indexOf(character);
    value += (digit & 31) << shift;
    shift += 5;
    if (digit < 32) {
      numbers.push(value & 1 ? -(value >> 1) : value >> 1);
      value = shift = 0;
    }
  }
  return numbers;
}

// Yields [script's line, script's column, source, source's line, source's column], all from 0.
function* segmentsOf(mappings) {
  const origin = [0, 0, 0];
  for (const [line, segments] of mappings.split(";").entries()) {
    let column = 0;
    for (const segment of segments.split(",").filter(Boolean)) {
      const [step, ...steps] = numbersIn(segment);
      column += step;
      if (!steps.length) continue;
      for (const at of [0, 1, 2]) origin[at] += steps[at];
      yield [line, column, ...origin];
    }
  }
}

// A transform may move or repeat the parts of a statement, so every offset of its head is listed.
exports.mappedOffsets = (script, source, map, sourceNumber, heads) => {
  const starts = lineStarts(source, /\r\n|[\n\r\u2028\u2029]/g);
  // A runner puts a wrapper before the first line. vitest tells V8 to subtract it, and jest 29 to add it.
  const wrapper = Math.abs(script.startColumn);
  const headsByLine = new Map();
  for (const [at, [first, , last]] of heads.entries()) {
    for (let line = first; line <= last; line++) headsByLine.set(line, [...(headsByLine.get(line) || []), at]);
  }
  // A segment may start at a line's indentation. It then stands for the first token, unless that has its own.
  const origins = new Map();
  for (const [scriptLine, scriptColumn, number, row, column] of segmentsOf(map.mappings)) {
    const line = scriptLine - script.startLine;
    let offset = starts[line] + scriptColumn + (line ? 0 : wrapper);
    while (source[offset] === " " || source[offset] === "\t") offset++;
    origins.set(offset, number === sourceNumber ? [row + 1, column] : [0, 0]);
  }
  const offsets = heads.map(() => []);
  for (const [offset, [line, column]] of origins) {
    // What ends a statement lies outside its counter's range.
    if (!/[^\s;}]/.test(source[offset] || "")) continue;
    for (const at of headsByLine.get(line) || []) {
      const [first, firstColumn, last, lastColumn] = heads[at];
      const isOutside = (line === first && column < firstColumn) || (line === last && column >= lastColumn);
      if (!isOutside) offsets[at].push(offset);
    }
  }
  return offsets;
};
