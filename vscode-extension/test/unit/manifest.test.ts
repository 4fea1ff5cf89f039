import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import manifest from "../../package.json";
import { REPOSITORY } from "../../scripts/paths";
import { LEVELS, ruleCodes } from "../rule-pages";

const { properties } = manifest.contributes.configuration;

test("every setting is in the manual", () => {
  const manual = readFileSync(path.join(REPOSITORY, "docs", "editors.md"), "utf8");
  const keys = Object.keys(properties).map((key) => key.replace("hcl-deps.", ""));
  assert.deepEqual(
    keys.filter((key) => !manual.includes(`\`${key}\``)),
    [],
  );
});

test("the settings offer every rule that has a page", () => {
  assert.deepEqual(Object.keys(properties["hcl-deps.rules"].properties).sort(), ruleCodes());
});

test("the settings offer every level for each rule", () => {
  const levels = { type: "string", enum: LEVELS };
  for (const rule of Object.values(properties["hcl-deps.rules"].properties)) {
    assert.deepEqual(rule, levels);
  }
});

test("the extension has the server's version", () => {
  const workspace = readFileSync(path.join(REPOSITORY, "Cargo.toml"), "utf8");
  assert.equal(manifest.version, /^version = "(.*)"/m.exec(workspace)?.[1]);
});
