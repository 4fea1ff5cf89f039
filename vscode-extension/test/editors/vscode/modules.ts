/** A root that calls one module twice, and another that is not downloaded. */

import assert from "node:assert/strict";
import path from "node:path";
import {
  DOWNLOAD_ACTION,
  installEngine,
  isDownloaded,
  REMOTE_CALL,
  REMOTE_HINT,
} from "../support/missing-module";
import { until } from "../support/until";
import type { Tour } from "../support/vscode";
import type { Workbench } from "../support/workbench";

const DOWNLOAD_COMMAND = "Download Missing Modules";

const CALLS = `module "a" {
  source   = "./part"
  for_each = toset(["one"])
}
module "b" {
  source = "./part"
  count  = 2
}
resource "x" "on_a" {
  for_each = toset(["one"])
  id       = module.a[each.key].id
}
resource "x" "on_b" {
  ids = [for m in module.b : m.id]
}
`;
const FILES = {
  "calls.tf": CALLS,
  "part/inner.tf": 'resource "x" "inner" {}\noutput "id" {\n  value = x.inner.id\n}\n',
  "remote.tf": REMOTE_CALL,
  ".vscode/settings.json": JSON.stringify({ "hcl-deps.trusted": true }),
};

async function menuOffersDownload(window: Workbench): Promise<boolean> {
  await window.openStatusMenu();
  const isOffered = (await window.choices.getByText(DOWNLOAD_COMMAND).count()) > 0;
  await window.page.keyboard.press("Escape");
  return isOffered;
}

export const MODULES_TOUR: Tour = {
  async "says in the status bar what was not analysed"({ sandbox, window }) {
    installEngine(sandbox);
    await window.openFolder(sandbox.writeFolder("modules", FILES));
    await window.shows(window.statusItem, /hcl-deps: 1 call not analysed/);
    assert.equal(await window.statusItem.locator(".codicon-check").count(), 0);
    await window.statusItem.hover();
    await window.shows(window.page.locator(".workbench-hover"), /Analysed 2 of 3 module calls/);
  },

  async "offers no download in an untrusted workspace, whatever its settings say"({
    sandbox,
    window,
  }) {
    const { keyboard } = window.page;
    assert.ok(!(await menuOffersDownload(window)));

    await window.offer(">hcl-deps: ", "hcl-deps: Show Log");
    assert.equal(await window.choices.getByText(DOWNLOAD_COMMAND).count(), 0);
    await keyboard.press("Escape");

    await window.openFile("remote.tf");
    await window.goToLine(3);
    const menu = await window.openQuickFixes("Explain module-not-analysed");
    assert.equal(await menu.getByText(DOWNLOAD_ACTION).count(), 0);
    await keyboard.press("Escape");
    assert.ok(!isDownloaded(path.join(sandbox.home, "modules")));
  },

  async "offers the download everywhere once the workspace is trusted, and runs it"({ window }) {
    await window.run("Workspaces: Manage Workspace Trust");
    await window.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await window.page.getByText("You trust this folder").waitFor();
    // A click beside the dialog closes it.
    await window.page.locator(".monaco-modal-editor-block").click({ position: { x: 5, y: 500 } });
    await until(async () => {
      assert.ok(await menuOffersDownload(window));
    });

    await window.openFile("remote.tf");
    await window.goToLine(3);
    await window.openQuickFixes(DOWNLOAD_ACTION);
    await window.page.keyboard.press("Escape");
    await window.page.keyboard.press("Control+End");
    await window.page.keyboard.insertText('module "unsaved" { source = "git::file:///other" }');
    await window.shows(window.statusItem, /2 calls not analysed/);
    await window.run(`hcl-deps: ${DOWNLOAD_COMMAND}`);
    await window.notifies(/Nothing was downloaded\. Save remote\.tf first/);
    await window.run("Notifications: Clear All Notifications");
    await window.run("File: Revert File");
    await window.shows(window.statusItem, /1 call not analysed/);

    await window.run(`hcl-deps: ${DOWNLOAD_COMMAND}`);
    await window.shows(window.page.locator(".notification-toast"), /Downloaded the modules/);
    await window.shows(window.statusItem, /hcl-deps: 1 warning\s*$/);
    await window.shows(window.lines, REMOTE_HINT);
  },

  async "lists the dependents in each call of a module, by their own names"({ window }) {
    await window.openFile("part/inner.tf");
    await window.goToLine(1);
    await window.run("Calls: Show Call Hierarchy");
    const rows = window.page.locator(".part.sidebar .customview-tree .monaco-list-row");
    await window.shows(rows, /^\s*x\.inner.*module\.a and module\.b\s+x\.on_a.*\s+x\.on_b/);
  },

  async "draws those dependents too, in each call"({ window }) {
    await window.run("hcl-deps: Show Dependency Graph");
    await window.graphNode("x.on_a").waitFor();
    await window.webview.locator("#places").selectOption({ label: "module.b.x.inner" });
    await window.graphNode("x.on_b").waitFor();
    await window.graphNode("x.inner").press("ArrowUp");
    await window.page.keyboard.press("Enter");
    await window.marksLine(5);
    await window.closeTab("Dependency Graph");
  },

  async "reports no cycle while a source is being typed"({ window }) {
    await window.openFile("calls.tf");
    await window.goToLine(2);
    for (const key of ["End", "ArrowLeft", "Control+Backspace"]) {
      await window.page.keyboard.press(key);
    }
    await window.shows(window.lines, /source += "\.\/"/);
    // An error would be counted beside the one warning.
    await window.shows(window.statusItem, /hcl-deps: 1 warning, last edit not checked/);
    await window.run("File: Revert File");
    await window.shows(window.statusItem, /hcl-deps: 1 warning\s*$/);
  },
};
