import assert from "node:assert/strict";
import { test } from "node:test";
import type { GraphNode } from "../../src/protocol";
import { shortDetail, withoutSharedCalls } from "../../webview/labels";

test("a long detail keeps its verdict", () => {
  const detail = `${"block.".repeat(10)}subnet_id forces replacement (not measured)`;
  assert.match(
    shortDetail({ detail } as GraphNode),
    /….*subnet_id forces replacement \(not measured\)$/,
  );
});

test("a list of calls keeps what tells them apart", () => {
  const calls = ["a", "b"].map((it) => `module.x.module.y.module.${it}.aws_vpc.main`);
  assert.deepEqual(withoutSharedCalls(calls), ["…module.a.aws_vpc.main", "…module.b.aws_vpc.main"]);
});
