/** The graph's panel, on a block with more dependents than it shows at first. */

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import path from "node:path";
import { until } from "../support/until";
import type { Tour } from "../support/vscode";
import type { Workbench } from "../support/workbench";

const user = (name: string, used: string) => `resource "x" "${name}" {\n  id = ${used}.id\n}\n`;
const longName = (part: string) => `attachment_for_the_${part}_of_the_nightly_reporting_service`;

/** A chain: x.first, x.second, x.third. */
const CHAIN = `resource "x" "first" {}\n${user("second", "x.first")}${user("third", "x.second")}`;
const SPOKES = Array.from({ length: 14 }, (_, index) => user(`spoke${index}`, "x.hub"));
/** `module.mild` only defers a read, and a worse finding waits for it. */
const LENSES = `module "mild" {
  source     = "./mild"
  depends_on = [x.hub]
}
module "harmful" {
  source     = "./harmful"
  depends_on = [module.mild]
}
`;
const READ = `data "local_file" "read" {}\n`;
const USERS = Array.from({ length: 20 }, (_, index) => user(`user${index}`, "module.mild"));
const CALLS = {
  "main.tf": `${LENSES}resource "x" "hub" {}\n${USERS.join("")}`,
  "mild/main.tf": `${READ}resource "x" "made" {}\noutput "id" { value = x.made.id }\n`,
  "harmful/main.tf": `${READ}resource "terraform_data" "lost" { triggers_replace = data.local_file.read.id }\n`,
};
const FILES = {
  "chain.tf": CHAIN,
  "hub.tf": `resource "x" "hub" {}\n${SPOKES.join("")}`,
  "long.tf": `resource "x" "${longName("reader")}" {}\n${user(longName("writer"), `x.${longName("reader")}`)}`,
};

async function showFirstBlock(window: Workbench, file: string): Promise<void> {
  await window.run("View: Focus First Editor Group");
  await window.openFile(file);
  await window.goToLine(1);
  await window.run("hcl-deps: Show Dependency Graph");
}

/** Presses a key wherever the keyboard is, and waits until it is on the thing with this name. */
async function pressToReach(window: Workbench, key: string, name: string): Promise<void> {
  await window.page.keyboard.press(key);
  await window.webview.locator(`[aria-label="${name}"]:focus`).waitFor({ state: "attached" });
}

export const GRAPH_TOUR: Tour = {
  async "goes back with Backspace after a double-click, and leaves the source alone"({
    sandbox,
    window,
  }) {
    await window.openFolder(sandbox.writeFolder("graph", FILES));
    await showFirstBlock(window, "chain.tf");
    await window.graphNode("x.first", ".centre").waitFor();
    await window.graphNode("x.second").dblclick();
    await window.graphNode("x.second", ".centre").waitFor();
    await window.page.keyboard.press("Backspace");
    await window.graphNode("x.first", ".centre").waitFor();
    assert.equal(await window.page.locator(".tab.dirty").count(), 0);
  },

  async "takes a slow double-click for one, while it is maximised"({ window }) {
    const { page } = window;
    await window.run("View: Toggle Maximize Editor Group");
    await page.waitForTimeout(500);
    const box = (await window.graphNode("x.second").boundingBox()) ?? assert.fail();
    await page.mouse.move(box.x + 20, box.y + 10);
    for (const clickCount of [1, 2]) {
      await page.mouse.down({ clickCount });
      await page.mouse.up({ clickCount });
      await page.waitForTimeout(300);
    }
    await window.graphNode("x.second", ".centre").waitFor();
    await page.keyboard.press("Backspace");
    await window.graphNode("x.first", ".centre").waitFor();
    assert.equal(await page.locator(".tab.dirty").count(), 0);
    await window.run("View: Toggle Maximize Editor Group");
    await window.graphNode("x.first").focus();
  },

  async "keeps the arrow keys after Enter, a drag and a button"({ window }) {
    await window.webview.locator(".centre:focus").waitFor();
    await window.page.keyboard.press("Enter");
    await window.marksLine(1);
    await pressToReach(window, "ArrowDown", "x.second");

    const { x, y } = (await window.webview.locator("#canvas").boundingBox()) ?? assert.fail();
    await window.drag({ x: x + 30, y: y + 30 }, { x: x + 60, y: y + 60 });
    await pressToReach(window, "ArrowDown", "x.third");

    await window.webview.locator("#fit").click();
    await pressToReach(window, "ArrowUp", "x.second");
  },

  async "reaches the arrows by keyboard"({ window }) {
    await pressToReach(window, "a", "x.second refers to x.first");
    await pressToReach(window, "a", "x.third refers to x.second");
    await window.page.keyboard.press("Enter");
    await window.marksLine(6);
    await pressToReach(window, "a", "x.second");
    await pressToReach(window, "Shift+A", "x.third refers to x.second");
    await window.page.keyboard.press("Space");
    await window.graphNode("x.third", ".centre").waitFor();
  },

  async "brings in the centre's neighbours with its +N"({ window }) {
    await showFirstBlock(window, "hub.tf");
    const badge = window.graphNode("x.hub", ".centre").locator(".badge");
    await badge.getByText("+3").click();
    await badge.waitFor({ state: "detached" });
    await window.webview.locator(".node").nth(SPOKES.length).waitFor();
  },

  async "keeps the graph, its size and the way back over a reload"({ window }) {
    await window.reload();
    await window.graphNode("x.hub", ".centre").waitFor();
    assert.equal(await window.webview.locator(".node").count(), SPOKES.length + 1);
    await window.webview.locator("#back").click();
    await window.graphNode("x.third", ".centre").waitFor();
  },

  async "calls a graph the last one only if it is that of the block that is gone"({
    sandbox,
    window,
  }) {
    const notice = window.webview.locator("#notice");
    await window.closeTab("chain.tf");
    rmSync(path.join(sandbox.home, "graph", "chain.tf"));
    await window.shows(notice, /^x\.third is no longer .* This is its last graph\.$/);

    assert.equal(
      await window.webview.locator("#scene").evaluate((it) => getComputedStyle(it).pointerEvents),
      "none",
    );

    await window.activateTab("Dependency Graph");
    await window.openFile("long.tf");
    await window.page.locator("iframe.webview:visible").waitFor({ state: "hidden" });
    await window.activateTab("Dependency Graph");
    await window.graphNode("x.third", ".centre").waitFor();
    await window.shows(notice, /This is its last graph/);

    await window.webview.locator("#back").click();
    await window.shows(notice, /^x\.first is no longer in the configuration\.$/);
    assert.equal(await window.webview.locator(".node").count(), 0);
  },

  async "tells long names apart"({ window }) {
    await showFirstBlock(window, "long.tf");
    await window.webview.locator(".node.centre .label", { hasText: "reader" }).waitFor();
    await window.webview.locator(".node .label", { hasText: "writer" }).waitFor();
  },

  async "keeps the zoom for another block, and behind another tab"({ window }) {
    const zoom = async () =>
      /scale.*/.exec((await window.webview.locator("#scene").getAttribute("transform")) ?? "")?.[0];
    await window.webview.locator("#zoom-out").click();
    const chosen = await zoom();
    await window.webview.locator(".node", { hasText: "writer" }).dblclick();
    await window.webview.locator(".node.centre .label", { hasText: "writer" }).waitFor();
    await window.openFile("hub.tf");
    await window.activateTab("Dependency Graph");
    assert.equal(await zoom(), chosen);
  },

  async "can be read in a light theme"({ server, window }) {
    server.configure({ "workbench.colorTheme": "Light (Visual Studio)" });
    await window.webview.locator("body.vscode-light").waitFor();
    const onWhite = (selector: string, property: "color" | "stroke") =>
      window.webview
        .locator(selector)
        .first()
        .evaluate((part, name) => {
          const channels = (getComputedStyle(part)[name].match(/[\d.]+/g) ?? []).map(Number);
          const [r = 1, g = 1, b = 1] = channels.map((it) => ((it + 0.055) / 1.055) ** 2.4);
          return 1.05 / (0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05);
        }, property);
    assert.ok((await onWhite("footer", "color")) >= 4.5);
    assert.ok((await onWhite(".edge .stroke", "stroke")) >= 3);
  },

  async "shows the whole title and every button in a narrow panel"({ window }) {
    const { page, webview } = window;
    const size = page.viewportSize() ?? assert.fail();
    await page.setViewportSize({ ...size, width: 760 });
    await until(async () => {
      const fit = await webview.locator("header").evaluate((header) => ({
        isNarrow: innerWidth < 320,
        cutOff: [...header.querySelectorAll("h1, button")]
          .filter(
            (part) =>
              part.scrollWidth > part.clientWidth ||
              part.getBoundingClientRect().right > innerWidth,
          )
          .map(({ id }) => id),
      }));
      assert.deepEqual(fit, { isNarrow: true, cutOff: [] });
    });
    await page.setViewportSize(size);
  },

  async "opens a lens on its own chain, with the call's users and a count of the rest"({
    sandbox,
    window,
  }) {
    await window.openFolder(sandbox.writeFolder("calls", CALLS));
    await window.openFile("main.tf");
    await window.editor.locator(".codelens-decoration a", { hasText: /defers 1 read$/ }).click();
    await window.graphNode("x.hub", ".trigger").waitFor();
    await window.graphNode("x.user0").waitFor();
    const centre = window.graphNode("module.mild", ".centre.cause");
    await centre.locator(".badge").getByText(/\+\d+/).waitFor();
  },
};
