/** Every feature in turn, on the bundled example. */

import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import path from "node:path";
import { LEVELS, ruleCodes } from "../../rule-pages";
import {
  assertRewrittenOnDisk,
  CAUSE_HINT,
  CHOICE,
  EDIT_HINT,
  EDITED_READ_HINT,
  JSON_CALL,
  lineOf,
  READ_HINT,
  REWRITE,
  WARNING,
} from "../support/example";
import { until } from "../support/until";
import type { Tour } from "../support/vscode";

const GROUP = "aws_security_group.endpoint";

export const EXAMPLE_TOUR: Tour = {
  async "starts with the workspace, and with the bundled server, not the one that an untrusted workspace names"({
    sandbox,
    window,
  }) {
    const trace = path.join(sandbox.home, "ran");
    const script = sandbox.writeScript("vpc-endpoint/server.sh", `touch '${trace}'`);
    sandbox.writeInProject(
      ".vscode/settings.json",
      JSON.stringify({ "hcl-deps.server.path": script }),
    );
    await window.openFolder(sandbox.project);
    await window.shows(window.statusItem, /hcl-deps: 1/);
    assert.ok(!existsSync(trace));
    await window.run("View: Focus Problems");
    await window.shows(window.problems, WARNING);
    await window.shows(window.problems, /module\.vpc\.aws_vpc\.this has the same id/);
    assert.equal(await window.page.locator(".tab").count(), 0);
    await window.run("View: Toggle Panel Visibility");
  },

  async "colours the file when alone, and shows the warning and the hints"({ window }) {
    await window.openFile("endpoint/main.tf");
    await window.shows(window.language, /HCL \(hcl-deps\)/);
    await window.shows(window.lines, READ_HINT);
    await window.openFile("main.tf");
    await window.shows(window.lines, CAUSE_HINT);
    await window.editor.locator(".squiggly-warning").waitFor();
  },

  async "links the warning to its rule's page"({ window }) {
    await window.goToLine(lineOf("main.tf", "depends_on"));
    await window.run("Show or Focus Hover");
    const hover = window.editor.locator(".monaco-hover:visible");
    await window.shows(hover, WARNING);
    await hover.locator("a.code-link", { hasText: "deferred-read" }).click();
    await window.webview.locator("h1", { hasText: "deferred-read" }).waitFor();
    await window.closeTab("deferred-read");
  },

  async "follows a link from a rule's page into the manual"({ window }) {
    await window.run("hcl-deps: Explain a Rule");
    await window.choices.getByText("missing-output", { exact: true }).click();
    await window.webview.locator('a[href*="deployments.md"]').first().click();
    await window.webview.locator("h2", { hasText: "Roots that read each other" }).waitFor();
    await window.closeTab("deployments");
  },

  async "opens the graph from the lens, with the chain picked out"({ window }) {
    await window.editor.locator(".codelens-decoration a", { hasText: "defers 2 reads" }).click();
    await window.graphNode("module.endpoint", ".centre.cause").waitFor();
    await window.graphNode("aws_vpc.this", ".trigger").waitFor();
    await window.graphNode("data.aws_vpc.selected", ".deferred").waitFor();
    await window.graphNode(GROUP, ".replaced").waitFor();
    await window.shows(window.webview.locator("#legend"), /read deferred\s+may be replaced/);
  },

  async "goes from the graph to the source, by mouse and by keyboard"({ window }) {
    await window.graphNode(GROUP).click();
    await window.marksLine(lineOf("endpoint/main.tf", 'resource "aws_security_group"'));
    await window.graphNode(GROUP).press("Space");
    await window.graphNode(GROUP, ".centre").press("Backspace");
    await window.graphNode("module.endpoint", ".centre").waitFor();
    await window.graphNode("aws_vpc.this").press("Enter");
    await window.marksLine(lineOf("network/main.tf", 'resource "aws_vpc"'));
    await window.run("View: Focus First Editor Group");
  },

  async "draws a change on disk, keeping markup in a name as text"({ sandbox, window }) {
    const name = "<b>&amp;</b>";
    const block = `resource "x" "${name}" {\n  depends_on = [module.endpoint]\n}\n`;
    sandbox.writeInProject("odd.tf", block);
    await window.graphNode(`x.${name}`).waitFor();
    rmSync(path.join(sandbox.project, "odd.tf"));
    await window.graphNode(`x.${name}`).waitFor({ state: "detached" });
  },

  async "follows the theme"({ server, window }) {
    const fill = () =>
      window
        .graphNode(GROUP)
        .locator(".body")
        .evaluate((body) => getComputedStyle(body).fill);
    const before = await fill();
    server.configure({ "workbench.colorTheme": "Default High Contrast" });
    await until(async () => {
      assert.notEqual(await fill(), before);
    });
  },

  async "applies the rewrite, after which the warning and the chain are gone"({ sandbox, window }) {
    await window.openFile("main.tf");
    await window.goToLine(lineOf("main.tf", "depends_on"));
    await window.quickFix(REWRITE);
    await window.notifies(/is deleted[^]*any outside it must follow/);
    await window.run("Notifications: Clear All Notifications");
    await window.shows(window.statusItem, /hcl-deps\s*$/);
    await window.editor.locator(".squiggly-warning").waitFor({ state: "detached" });
    await window.graphNode(GROUP, ".plain").waitFor();
    await window.run("File: Save All");
    await until(() => {
      assertRewrittenOnDisk(sandbox.project);
    });
    sandbox.restoreExample();
    await window.shows(window.statusItem, /hcl-deps: 1/);
    await window.closeTab("Dependency Graph");
  },

  async "explains the preview of a choice, and takes back a part of it"({ sandbox, window }) {
    // Nothing says that a lookup returns the same options as the resource, so that is a choice.
    const name = "endpoint/options.tf";
    const read = 'output "options" {\n  value = data.aws_vpc.selected.dhcp_options_id\n}\n';
    sandbox.writeInProject(name, read);
    await window.openFile(name);
    await window.openFile("endpoint/main.tf");
    await window.goToLine(lineOf("endpoint/main.tf", 'data "aws_vpc"'));
    await window.quickFix(CHOICE);
    const preview = window.page.locator(".bulk-edit-panel");
    await preview.getByText("var.vpc_id").first().waitFor();
    await window.shows(window.page.locator(".notification-toast"), /Pass the value.*Assumes/);
    await preview.locator("input.edit-checkbox").first().check();
    await preview.getByRole("button", { name: "Apply" }).click();
    await window.shows(window.page.locator(".notification-toast"), /Part of a fix/);
    await window.page.locator(".tab.dirty").waitFor({ state: "detached" });
    await window.run("Notifications: Clear All Notifications");
    await window.closeTab("options.tf");
    rmSync(path.join(sandbox.project, name));
    await window.openFile("main.tf");
    await window.shows(window.statusItem, /hcl-deps: 1/);
  },

  async "shows what an edit does, in the text and in the graph"({ sandbox, window }) {
    sandbox.commit();
    await window.openFile("network/main.tf");
    await window.goToLine(lineOf("network/main.tf", "Tier"));
    await window.page.keyboard.press("End");
    await window.page.keyboard.press("ArrowLeft");
    await window.page.keyboard.type(", Team = 1 ");
    await window.shows(window.lines, EDIT_HINT);
    await window.editor.locator(".squiggly-warning").waitFor();
    await window.run("hcl-deps: Show Dependency Graph");
    await window.graphNode("aws_subnet.private", ".centre.edited").waitFor();
    await window.graphNode(GROUP, ".replaced").waitFor();
    await window.closeTab("Dependency Graph");
    await window.openFile("endpoint/main.tf");
    await window.shows(window.lines, EDITED_READ_HINT);

    await window.openFile("network/main.tf");
    await window.run("File: Revert File");
    await window.shows(window.statusItem, /hcl-deps: 1/);
    sandbox.forgetCommits();
    await window.openFile("main.tf");
  },

  async "takes the lens away with the warning, when that is ignored"({ window }) {
    const lens = window.editor.locator(".codelens-decoration a", { hasText: "defers 2 reads" });
    await window.goToLine(lineOf("main.tf", "depends_on"));
    await lens.waitFor();
    await window.quickFix("Ignore deferred-read here");
    await window.editor.locator(".squiggly-warning").waitFor({ state: "detached" });
    await lens.waitFor({ state: "detached" });
    await window.run("File: Revert File");
    await lens.waitFor();
  },

  async "says why there is no fix"({ server, window }) {
    server.configure({ "hcl-deps.readOnly": ["."] });
    await window.goToLine(lineOf("main.tf", "depends_on"));
    await window.quickFix("Why is there no fix?");
    await window.notifies(/is read-only/);
    await window.run("Notifications: Clear All Notifications");
  },

  async "applies a level without a restart, and names a mistyped rule as plain text"({
    server,
    window,
  }) {
    const mistyped = "[a](command:hcl-deps.showLog)";
    server.configure({ "hcl-deps.rules": { [mistyped]: "off", "deferred-read": "error" } });
    await window.notifies(/rules\.\[a\].?\(command:hcl-deps\.showLog\)` is ignored/);
    await window.editor.locator(".squiggly-error").waitFor();
    await window.run("Notifications: Clear All Notifications");
  },

  async "offers the rules and their levels in the settings"({ window }) {
    const { page } = window;
    await window.run("Preferences: Open User Settings");
    await page.locator(".settings-editor .suggest-input-container").click();
    await page.keyboard.insertText("@id:hcl-deps.rules");
    await page.locator(".settings-count-widget", { hasText: "1 Setting Found" }).waitFor();
    await page.locator(".settings-editor").getByRole("button", { name: "Add Item" }).click();
    const choices = (part: string) => page.locator(`.setting-list-object-${part} option`);
    await choices("input-key").first().waitFor({ state: "attached" });
    assert.deepEqual((await choices("input-key").allTextContents()).sort(), ruleCodes());
    assert.deepEqual(await choices("input-value").allTextContents(), LEVELS);
    await window.closeTab("Settings");
  },

  async "says so when the server is missing, and recovers"({ server, window }) {
    server.configure({ "hcl-deps.server.path": "~/missing" });
    await window.shows(
      window.page.locator(".notification-toast"),
      /cannot start its server: .*missing does not exist/,
    );
    await window.statusItem.locator(".codicon-error").waitFor();
    server.configure({});
    await window.shows(window.statusItem, /hcl-deps: 1/);
  },

  async "restarts on command, and logs that as no error"({ window }) {
    const log = window.page.locator(".part.panel .view-lines");
    await window.run("hcl-deps: Show Log");
    await window.shows(log, /Starting/);
    await window.run("View: Clear Output");
    await log.getByText("Starting").first().waitFor({ state: "detached" });
    await window.run("hcl-deps: Restart Server");
    await window.shows(log, /\[info\] .*shutdown request received[^]*Starting .*hcl-deps/);
    await window.shows(window.statusItem, /hcl-deps: 1/);
  },

  async "moves the warning with an open file that is renamed outside the editor"({
    sandbox,
    window,
  }) {
    await window.openFile("main.tf");
    await window.editor.locator(".squiggly-warning").waitFor();
    sandbox.rename("main.tf", "root.tofu");
    await window.openFile("root.tofu");
    await window.editor.locator(".squiggly-warning").waitFor();
    await window.shows(window.lines, CAUSE_HINT);
    await window.shows(window.page.locator('[id="status.problems"]'), /^\s*0\s+1\s+1\s*$/);
    await window.run("hcl-deps: Restart Server");
    await window.shows(window.statusItem, /1 warning, last edit not checked/);
    await window.editor.locator(".squiggly-warning").waitFor();
  },

  async "leaves the language to another extension, and serves .tofu and .tf.json"({
    sandbox,
    server,
    window,
  }) {
    await server.installStandIn("terraform", {
      languages: [{ id: "terraform", aliases: ["Terraform"], extensions: [".tf"] }],
    });
    sandbox.writeInProject("more.tf.json", JSON_CALL);
    await window.openFolder(sandbox.project);
    await window.openFile("root.tofu");
    await window.shows(window.lines, /defers 2 data reads/);
    await window.openFile("more.tf.json");
    await window.shows(window.lines, /"more".*defers 2 data reads/);
    await window.openFile("endpoint/main.tf");
    await window.shows(window.lines, /data read deferred/);
    await window.shows(window.language, /Terraform/);
  },
};
