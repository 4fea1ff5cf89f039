/** What every editor should show and do on the bundled example. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { EXAMPLE, SERVER } from "./sandbox";

export const WARNING = /any change in module\.vpc may replace/;
export const CAUSE_HINT = /depends_on = \[module\.vpc\].*defers 2 data reads/;
export const READ_HINT = /data "aws_vpc" .*data read deferred: when module\.vpc has changes/;
/** After an edit to the tags of the subnet. */
export const EDIT_HINT = /Tier.*this edit replaces 2 resources in module\.endpoint/;
export const EDITED_READ_HINT = /data "aws_vpc" .*deferred by your edit to .*aws_subnet\.private/;
export const REWRITE = "Pass the values and delete the lookups";
/** At the first lookup; it edits two files. */
export const CHOICE = "Pass the value and delete the lookup, if";

/** A second harmful call, for a .tf.json file. */
export const JSON_CALL = JSON.stringify({
  module: { more: { source: "./endpoint", depends_on: ["module.vpc"] } },
});

/** The line of the example that holds `text`, counted from 1. */
export function lineOf(file: string, text: string): number {
  const index = read(EXAMPLE, file)
    .split("\n")
    .findIndex((line) => line.includes(text));
  assert.ok(index >= 0, `${file} has no ${text}`);
  return index + 1;
}

export function assertRewrittenOnDisk(project: string): void {
  const files = readdirSync(EXAMPLE, { recursive: true, encoding: "utf8" });
  const changed = files.filter(
    (file) => file.endsWith(".tf") && read(project, file) !== read(EXAMPLE, file),
  );
  assert.ok(changed.length >= 2, `only these changed: ${changed.join(", ")}`);
  assert.doesNotMatch(read(project, "main.tf"), /^\s*depends_on/m);
  assert.match(read(project, "main.tf"), /vpc_id += module\.vpc\[each\.key\]\.id/);
  assert.doesNotMatch(read(project, "endpoint/main.tf"), /data "|values\(/);
  execFileSync(SERVER, ["check", project]);
}

function read(folder: string, file: string): string {
  return readFileSync(path.join(folder, file), "utf8");
}

/** For the refactorings; the block is on line 3. */
export const COUNTED = `locals { names = ["a", "b"] }

resource "terraform_data" "user" {
  count = length(local.names)
  input = local.names[count.index]
}
`;
