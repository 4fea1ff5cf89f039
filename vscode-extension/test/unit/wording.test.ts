import assert from "node:assert/strict";
import { test } from "node:test";
import type { Status } from "../../src/protocol";
import { describeStatus } from "../../src/wording";

const CLEAN: Status = { state: "ready", roots: 1, files: 2, warnings: 0 };

test("the status bar has a tick only when everything was analysed and nothing found", () => {
  const text = (rest: Partial<Status>) => describeStatus({ ...CLEAN, ...rest }).text;
  const [whole, part] = [
    { calls: 5, callsAnalysed: 5 },
    { calls: 5, callsAnalysed: 3, hasGaps: true },
  ];
  assert.equal(text(whole), "$(check) hcl-deps");
  assert.equal(text({ ...whole, warnings: 1 }), "$(warning) hcl-deps: 1 warning");
  assert.equal(text({ halfTyped: "why" }), "$(info) hcl-deps: last edit not checked");
  assert.equal(text({ ...whole, hasGaps: true }), "$(info) hcl-deps: partly analysed");
  assert.equal(text(part), "$(info) hcl-deps: 2 calls not analysed");
  assert.equal(
    text({ ...part, warnings: 1 }),
    "$(warning) hcl-deps: 1 warning, 2 calls not analysed",
  );
});

test("the tooltip holds the server's sentence on coverage", () => {
  const { tooltip } = describeStatus({ ...CLEAN, coverage: "Analysed 3 of 5 module calls." });
  assert.equal(tooltip, "0 warnings in 1 root module, 2 files\nAnalysed 3 of 5 module calls.");
});
