/** All tours share one window, since starting VS Code takes most of the time. */

import path from "node:path";
import { after, before, test } from "node:test";
import { EXTENSION } from "../../scripts/paths";
import { VsCode } from "./support/vscode";
import { EXAMPLE_TOUR } from "./vscode/example";
import { GRAPH_TOUR } from "./vscode/graph";
import { MODULES_TOUR } from "./vscode/modules";
import { TYPING_TOUR } from "./vscode/typing";
import { UNITS_TOUR } from "./vscode/units";

/** Each opens a folder of its own, and its steps build on each other. */
const TOURS = {
  graph: GRAPH_TOUR,
  modules: MODULES_TOUR,
  units: UNITS_TOUR,
  typing: TYPING_TOUR,
  example: EXAMPLE_TOUR,
};

let code: VsCode;
before(async () => {
  code = await VsCode.start({ viewport: { width: 1600, height: 1000 } });
});
after(() => code.stop());

for (const [tour, steps] of Object.entries(TOURS)) {
  test(`VS Code: ${tour}`, async (t) => {
    code.server.configure({});
    for (const [name, step] of Object.entries(steps)) {
      const outcome = { passed: false };
      await t.test(name, async () => {
        await step(code);
        outcome.passed = true;
      });
      if (!outcome.passed) {
        const picture = path.join(EXTENSION, "test-output", `${tour}.png`);
        await code.window.page.screenshot({ path: picture });
        break;
      }
    }
  });
}
