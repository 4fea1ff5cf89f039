/** The editor tab that holds the graph. */

import * as vscode from "vscode";
import type { Graph, GraphQuery } from "../protocol";
import type { Server } from "../server";
import type { FromPage, Trail } from "./messages";
import { pageHtml } from "./page";
import { GraphSession } from "./session";
import { SourceViewer } from "./source";

/** Typing should pause before the graph moves. */
const REFRESH_DELAY_MS = 250;

export const VIEW_TYPE = "hcl-deps.graph";

export class GraphPanel {
  private readonly session: GraphSession;
  private readonly source = new SourceViewer();
  private pendingRefresh: NodeJS.Timeout | undefined;

  /** Fills a new tab, or one that VS Code has restored with its `trail`. */
  constructor(
    private readonly panel: vscode.WebviewPanel,
    server: Server,
    extension: vscode.Uri,
    trail?: Trail,
  ) {
    const assets = vscode.Uri.joinPath(extension, "dist");
    const { webview } = panel;
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
    const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name));
    let isOpen = true;
    this.session = new GraphSession(
      (query) => server.request<Graph | null>("hcl-deps/graph", query),
      (message) => {
        if (isOpen) {
          void webview.postMessage(message);
        }
      },
      trail,
    );
    const listeners = vscode.Disposable.from(
      this.source,
      webview.onDidReceiveMessage((message: FromPage) => this.receive(message)),
      panel.onDidChangeViewState(() => {
        this.refreshSoon();
      }),
      server.onStatus(({ state }) => {
        if (state !== "indexing") {
          this.refreshSoon();
        }
      }),
    );
    this.panel.onDidDispose(() => {
      isOpen = false;
      clearTimeout(this.pendingRefresh);
      listeners.dispose();
    });
    // eslint-disable-next-line no-restricted-properties -- a fixed page without users' text
    webview.html = pageHtml({
      script: asset("graph.js").toString(),
      style: asset("graph.css").toString(),
      source: webview.cspSource,
    });
  }

  async show(query: GraphQuery, staysInPlace = false): Promise<void> {
    if (!this.panel.active) {
      this.panel.reveal(this.panel.viewColumn);
    }
    await this.session.visit(staysInPlace ? { ...query, near: this.session.place } : query);
  }

  /** A hidden page is brought up to date when it returns. */
  private refreshSoon(): void {
    clearTimeout(this.pendingRefresh);
    if (this.panel.visible) {
      this.pendingRefresh = setTimeout(() => void this.session.refresh(), REFRESH_DELAY_MS);
    }
  }

  private receive(message: FromPage): Promise<void> {
    switch (message.type) {
      case "ready":
        return this.session.refresh();
      case "open":
        return this.source.show(message.location, this.panel.viewColumn);
      case "focus":
        return this.session.visit({ root: message.root, address: message.address });
      case "place":
        return this.session.choosePlace({ root: message.root, address: message.address });
      case "limit":
        return this.session.setLimit(message.limit);
      case "back":
        return this.session.back();
    }
  }
}
