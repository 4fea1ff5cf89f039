import * as vscode from "vscode";
import { offerDownloads } from "./downloads";
import { onConfiguration, onConfigurationInWorkspace } from "./files";
import { offerGraph } from "./graph/command";
import { offerRulePages } from "./rules";
import { Server } from "./server";
import { showStatus } from "./status";

let running: Server | undefined;

export function activate({ extensionUri, subscriptions }: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("hcl-deps", { log: true });
  const server = (running = new Server(extensionUri, log));
  subscriptions.push(
    log,
    showStatus(server),
    offerRulePages(extensionUri),
    offerGraph(server, extensionUri),
    offerDownloads(server),
    onConfiguration(() => server.start()),
    onConfigurationInWorkspace(() => server.start()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.trustGranted()),
    vscode.workspace.onDidChangeConfiguration((change) => server.settingsChanged(change)),
    vscode.commands.registerCommand("hcl-deps.restart", () => server.restart()),
    vscode.commands.registerCommand("hcl-deps.showLog", () => {
      log.show();
    }),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
