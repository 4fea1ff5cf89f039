/**
 * Stands in for terraform-ls, which conda-forge and Debian lack. It offers what version 0.39 offers of
 * the features that hcl-deps has too. To Helix, which asks only one server for inlay hints, it offers those
 * as well.
 */

import {
  createProtocolConnection,
  type DidOpenTextDocumentParams,
  type InitializeParams,
  type TextDocumentPositionParams,
} from "vscode-languageserver-protocol/node";

const START = { line: 0, character: 0 };
const range = { start: START, end: START };
const capabilities = {
  textDocumentSync: { openClose: true, change: 2 },
  codeActionProvider: { codeActionKinds: ["source.formatAll.terraform"] },
  codeLensProvider: {},
  definitionProvider: true,
  documentFormattingProvider: true,
  hoverProvider: true,
};

const connection = createProtocolConnection(process.stdin, process.stdout);
// Neovim keeps one version for the hints of all servers, so a second one's answer revives old hints.
connection.onRequest("initialize", ({ clientInfo }: InitializeParams) => ({
  capabilities: { ...capabilities, inlayHintProvider: clientInfo?.name === "helix" },
}));
for (const method of ["inlayHint", "codeAction", "codeLens"]) {
  connection.onRequest(`textDocument/${method}`, () => null);
}
connection.onRequest("shutdown", () => null);
connection.onRequest("textDocument/hover", () => ({ contents: "The other server's hover" }));
connection.onRequest("textDocument/definition", ({ textDocument }: TextDocumentPositionParams) => ({
  uri: new URL("network/main.tf", textDocument.uri).href,
  range,
}));
connection.onRequest("textDocument/formatting", () => [{ range, newText: "# formatted\n" }]);
connection.onNotification("textDocument/didOpen", ({ textDocument }: DidOpenTextDocumentParams) =>
  connection.sendNotification("textDocument/publishDiagnostics", {
    uri: textDocument.uri,
    diagnostics: [{ range, severity: 3, message: "The other server's remark" }],
  }),
);
connection.onClose(() => process.exit());
connection.listen();
