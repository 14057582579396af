import assert from "node:assert/strict";
import test from "node:test";
import { money } from "../money.js";

test("pads the cents", () => {
  assert.equal(money(1205), "12.05");
});
