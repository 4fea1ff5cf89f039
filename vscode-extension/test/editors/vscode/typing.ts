/** Typing at a person's speed, and the refactorings. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { EDIT_HINT, lineOf } from "../support/example";
import { until } from "../support/until";
import type { Tour } from "../support/vscode";

const KEY_GAP_MS = 120;

export const TYPING_TOUR: Tour = {
  async "takes keys that come as soon as a file opens"({ sandbox, window }) {
    sandbox.commit();
    await window.openFolder(sandbox.project);
    await window.openFile("network/main.tf");
    // The first keys may come before the editor does, so any end of this must be valid.
    await window.page.keyboard.type("#\n".repeat(20));
    await window.shows(window.statusItem, /hcl-deps: 1 warning\s*$/);
    await window.run("File: Revert File");
  },

  async "keeps a warning through each key of another line"({ window }) {
    const { keyboard } = window.page;
    await window.goToLine(lineOf("network/main.tf", "Tier"));
    await keyboard.press("End");
    await keyboard.press("ArrowLeft");
    await keyboard.type(", Team = 1 ", { delay: KEY_GAP_MS });
    await window.shows(window.statusItem, /hcl-deps: 2 warnings\s*$/);
    await keyboard.press("Control+End");
    for (const key of "locals { a = var.nmae") {
      await keyboard.type(key);
      await window.page.waitForTimeout(2 * KEY_GAP_MS);
      assert.match(await window.statusItem.innerText(), /2 warnings/, key);
    }
    await window.shows(window.lines, EDIT_HINT);
    await window.shows(window.statusItem, /last edit not checked/);
  },

  async "says that the plan fails once the typo is saved"({ sandbox, window }) {
    await window.run("File: Save");
    await window.shows(window.lines, /var\.nmae.*this edit fails the plan/);
    sandbox.restoreExample();
    await window.shows(window.statusItem, /hcl-deps: 1 warning\s*$/);
  },

  async "shows nothing new for a half-typed entry or a pasted copy"({ window }) {
    const { keyboard } = window.page;
    const showsNothingNew = async () => {
      await window.page.waitForTimeout(2 * KEY_GAP_MS);
      assert.match(await window.statusItem.innerText(), /hcl-deps: 1 warning/);
      assert.equal(await window.editor.locator(".squiggly-error").count(), 0);
      assert.doesNotMatch(await window.editor.innerText(), /this\sedit/);
    };
    await window.openFile("main.tf");
    await window.goToLine(lineOf("main.tf", "depends_on"));
    await keyboard.press("End");
    await keyboard.press("ArrowLeft");
    for (const key of ", module.vpc") {
      await keyboard.type(key);
      await showsNothingNew();
    }
    await keyboard.press("Control+End");
    await keyboard.insertText('module "vpc" { source = "./network" }');
    await window.shows(window.statusItem, /last edit not checked/);
    await showsNothingNew();
    await window.run("File: Revert File");
  },

  async "saves the gate in its hidden tab, and holds back the second step"({ sandbox, window }) {
    await window.openFile("main.tf");
    await window.goToLine(lineOf("main.tf", "depends_on"));
    await window.quickFix("Add a gate");
    await until(() => {
      assert.match(readFileSync(path.join(sandbox.project, "endpoint/main.tf"), "utf8"), /_ready/);
    });
    await window.quickFix("Why is step 2 not on offer?");
    await window.shows(window.page.locator(".notification-toast"), /would still create/);
    sandbox.restoreExample();
  },

  async "renames a call, with its moved block"({ sandbox, window }) {
    await window.goToLine(lineOf("main.tf", 'module "vpc"'));
    await window.page.keyboard.press("F2");
    await window.page.locator(".rename-input:focus").fill("network");
    await window.page.keyboard.press("Enter");
    await window.shows(window.lines, /from = module\.vpc[^]*depends_on = \[module\.network\]/);
    await window.shows(window.statusItem, /hcl-deps: 1 warning\s*$/);
    await window.run("File: Revert File");
    await window.run("View: Close All Editors");
    await window.reload();
    sandbox.forgetCommits();
  },
};
