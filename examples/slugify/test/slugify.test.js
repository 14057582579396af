import assert from "node:assert/strict";
import test from "node:test";
import { slugify } from "../slugify.js";

test("joins words with hyphens", () => {
  assert.equal(slugify("Hello, World"), "hello-world");
});

test("drops accents", () => {
  assert.equal(slugify("Crème brûlée"), "creme-brulee");
});
