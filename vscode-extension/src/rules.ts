/** Shows the rules' pages, which the server holds. */

import * as vscode from "vscode";
import manifest from "../package.json";

const SCHEME = "hcl-deps-rule";
const COMMAND = "hcl-deps.showRule";
const RULES = Object.keys(
  manifest.contributes.configuration.properties["hcl-deps.rules"].properties,
);

/** Makes the code of a diagnostic a link to its page, if it is that of a rule. */
export function linkToRule(diagnostic: vscode.Diagnostic): void {
  if (typeof diagnostic.code === "string" && RULES.includes(diagnostic.code)) {
    const query = JSON.stringify([diagnostic.code]);
    const target = vscode.Uri.from({ scheme: "command", path: COMMAND, query });
    diagnostic.code = { value: diagnostic.code, target };
  }
}

export function serveRulePages(readPage: (code: string) => Promise<string>): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ path }) => readPage(path.replace(/^\/|\.md$/g, "")),
    }),
    vscode.commands.registerCommand(COMMAND, showRule),
  );
}

export async function showRule(given: unknown): Promise<void> {
  const code =
    typeof given === "string"
      ? given
      : await vscode.window.showQuickPick(RULES, { placeHolder: "Rule to explain" });
  if (code !== undefined) {
    const page = vscode.Uri.from({ scheme: SCHEME, path: `/${code}.md` });
    await vscode.commands.executeCommand("markdown.showPreviewToSide", page);
  }
}
