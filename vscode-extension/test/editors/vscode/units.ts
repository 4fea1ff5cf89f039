/** Terragrunt's units, and the graph of deployments. */

import { OUTPUT, UNIT_ERROR, UNITS } from "../support/units";
import type { Tour } from "../support/vscode";

export const UNITS_TOUR: Tour = {
  async "goes from a read to the other unit's output"({ sandbox, window }) {
    await window.openFolder(sandbox.writeFolder("units", UNITS));
    await window.openFile("app/terragrunt.hcl");
    await window.run("Focus on Problems View");
    await window.shows(window.problems, UNIT_ERROR);
    await window.run("View: Focus First Editor Group");
    await window.goToLine(2);
    for (const key of ["End", "ArrowLeft", "ArrowLeft", "ArrowLeft", "F12"]) {
      await window.page.keyboard.press(key);
    }
    await window.shows(window.lines, OUTPUT);
  },

  async "draws the deployments around the open file"({ window }) {
    await window.run("hcl-deps: Show Deployments");
    await window.graphNode("net", ".centre").waitFor();
    await window.graphNode("app").dblclick();
    await window.graphNode("app", ".centre").waitFor();
  },
};
