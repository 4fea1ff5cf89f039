/** Shows the rules' pages. The whole manual comes with the extension, so that their links work. */

import * as vscode from "vscode";
import manifest from "../package.json";

export const RULE_COMMAND = "hcl-deps.showRule";
const RULES = Object.keys(
  manifest.contributes.configuration.properties["hcl-deps.rules"].properties,
);

/** Makes the code of a diagnostic a link to its page, if it is that of a rule. */
export function linkToRule(diagnostic: vscode.Diagnostic): void {
  if (typeof diagnostic.code === "string" && RULES.includes(diagnostic.code)) {
    const query = JSON.stringify([diagnostic.code]);
    const target = vscode.Uri.from({ scheme: "command", path: RULE_COMMAND, query });
    diagnostic.code = { value: diagnostic.code, target };
  }
}

export function offerRulePages(extension: vscode.Uri): vscode.Disposable {
  return vscode.commands.registerCommand(RULE_COMMAND, async (given: unknown) => {
    const code =
      RULES.find((rule) => rule === given) ??
      (await vscode.window.showQuickPick(RULES, { placeHolder: "Rule to explain" }));
    if (code !== undefined) {
      const page = vscode.Uri.joinPath(extension, "dist", "docs", "rules", `${code}.md`);
      await vscode.commands.executeCommand("markdown.showPreviewToSide", page);
    }
  });
}
