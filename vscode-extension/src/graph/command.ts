/** The commands that show a graph, and the return of its tab after a reload. */

import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import { isConfiguration } from "../files";
import type { GraphQuery } from "../protocol";
import type { Server } from "../server";
import type { Trail } from "./messages";
import { GraphPanel, VIEW_TYPE } from "./panel";

export function offerGraph(server: Server, extension: vscode.Uri): vscode.Disposable {
  let panel: GraphPanel | undefined;

  const fill = (tab: vscode.WebviewPanel, trail?: Trail) => {
    tab.onDidDispose(() => (panel = undefined));
    return new GraphPanel(tab, server, extension, trail);
  };

  const open = (query: GraphQuery, staysInPlace = false) => {
    panel ??= fill(
      vscode.window.createWebviewPanel(VIEW_TYPE, "Dependency Graph", vscode.ViewColumn.Beside, {
        retainContextWhenHidden: true,
      }),
    );
    return panel.show(query, staysInPlace);
  };

  /** A code lens passes a URI and a position; a menu passes a `Uri`; the palette, nothing. */
  const show = async (uri?: string | vscode.Uri, position?: Position) => {
    const query =
      typeof uri === "string" && position ? { textDocument: { uri }, position } : atCursor(uri);
    if (!query) {
      void vscode.window.showInformationMessage(
        "Put the cursor in a block of a .tf or .tofu file to see its dependency graph.",
      );
      return;
    }
    // A lens is about one call, whichever the user has picked before.
    await open(query, !position);
  };

  /** An empty root stands for the graph of the roots themselves. */
  const showDeployments = () =>
    open({ root: "", address: vscode.window.activeTextEditor?.document.uri.fsPath ?? "" });

  /** A hidden tab is restored only once it is shown, when a newer graph may be open already. */
  const deserializeWebviewPanel = (tab: vscode.WebviewPanel, trail: Trail | undefined) => {
    if (panel || !trail) {
      tab.dispose();
    } else {
      panel = fill(tab, trail);
    }
    return Promise.resolve();
  };

  return vscode.Disposable.from(
    vscode.commands.registerCommand("hcl-deps.showGraph", show),
    vscode.commands.registerCommand("hcl-deps.showDeployments", showDeployments),
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, { deserializeWebviewPanel }),
  );
}

function atCursor(uri?: string | vscode.Uri): GraphQuery | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const editor = [...(activeTextEditor ? [activeTextEditor] : []), ...visibleTextEditors]
    .filter(({ document }) => isConfiguration(document))
    .find(({ document }) => !uri || document.uri.toString() === uri.toString());
  if (!editor) {
    return undefined;
  }
  const { line, character } = editor.selection.active;
  return { textDocument: { uri: editor.document.uri.toString() }, position: { line, character } };
}
