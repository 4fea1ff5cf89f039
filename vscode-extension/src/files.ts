/**
 * Files are recognised by name, not by language, because `.tf` belongs to whichever of the
 * HashiCorp and OpenTofu extensions is installed. The manifest claims `tf` without the dot for our
 * own colours: of two endings that match, VS Code takes the longer, so the others always win.
 */

import * as vscode from "vscode";

export const CONFIGURATION_GLOB =
  "**/{*.tf,*.tofu,*.tf.json,*.tofu.json,terragrunt.hcl,terragrunt.stack.hcl}";
const CONFIGURATION = { scheme: "file", pattern: CONFIGURATION_GLOB };
/** Terragrunt may include a file of any name. */
const INPUTS = { scheme: "file", pattern: "**/*.{tfvars,tfvars.json,hcl}" };
/** The documents whose unsaved text the server gets. */
export const SELECTOR = [CONFIGURATION, INPUTS];

export function isConfiguration(document: vscode.TextDocument): boolean {
  return vscode.languages.match(CONFIGURATION, document) > 0;
}

/** Calls `listener` for each configuration file that is open, and each that opens later. */
export function onConfiguration(
  listener: (document: vscode.TextDocument) => unknown,
): vscode.Disposable {
  const offer = (document: vscode.TextDocument) => isConfiguration(document) && listener(document);
  vscode.workspace.textDocuments.forEach(offer);
  return vscode.workspace.onDidOpenTextDocument(offer);
}

/** Calls `listener` if the workspace holds a configuration file, and when it gains one. */
export function onConfigurationInWorkspace(listener: () => unknown): vscode.Disposable {
  const { workspace } = vscode;
  const search = async () => {
    const found = await workspace.findFiles(CONFIGURATION_GLOB, "**/{node_modules,.git}/**", 1);
    if (found.length > 0) {
      listener();
    }
  };
  void search();
  const watcher = workspace.createFileSystemWatcher(CONFIGURATION_GLOB, false, true, true);
  watcher.onDidCreate(listener);
  return vscode.Disposable.from(watcher, workspace.onDidChangeWorkspaceFolders(search));
}
