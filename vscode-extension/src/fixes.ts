/** Sees a fix through: its preview is explained, and it ends up applied whole or not at all. */

import * as vscode from "vscode";

interface Target {
  document: vscode.TextDocument;
  before: string;
  after: string;
  wasSaved: boolean;
}

export class ChosenFix {
  private constructor(private readonly targets: Target[]) {}

  /** Call it before the edit is applied. */
  static async of(action: vscode.CodeAction, edit: vscode.WorkspaceEdit): Promise<ChosenFix> {
    const targets = edit.entries().map(async ([uri, edits]) => {
      const document = await vscode.workspace.openTextDocument(uri);
      const [before, wasSaved] = [document.getText(), !document.isDirty];
      return { document, before, after: edited(document, edits), wasSaved };
    });
    // The Refactor Preview shows neither a title nor an assumption.
    const { preview } = (action as { data?: { preview?: string } }).data ?? {};
    if (preview) {
      void vscode.window.showInformationMessage(preview);
    }
    return new ChosenFix(await Promise.all(targets));
  }

  /** Call it afterwards. Gives whether the fix is applied. */
  async settle(): Promise<boolean> {
    const changed = this.targets.filter(({ document, before }) => document.getText() !== before);
    if (this.targets.every(({ document, after }) => document.getText() === after)) {
      await this.saveHidden(changed);
      return true;
    }
    if (changed.length > 0) {
      const undo = new vscode.WorkspaceEdit();
      for (const { document, before } of changed) {
        undo.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), before);
      }
      await vscode.workspace.applyEdit(undo);
      await Promise.all(changed.filter((it) => it.wasSaved).map(async (it) => it.document.save()));
      void vscode.window.showWarningMessage(
        "Part of a fix would break the configuration, so it was taken back. Tick all of its edits.",
      );
    }
    return false;
  }

  /** An edit that the user does not see would otherwise be left out of their next apply. */
  private async saveHidden(changed: Target[]): Promise<void> {
    const active = vscode.window.activeTextEditor?.document;
    if (changed.every(({ document, wasSaved }) => wasSaved && document !== active)) {
      await Promise.all(changed.map(async ({ document }) => document.save()));
    }
  }
}

function edited(document: vscode.TextDocument, edits: vscode.TextEdit[]): string {
  return edits.reduceRight((text, { range, newText }) => {
    const [start, end] = [document.offsetAt(range.start), document.offsetAt(range.end)];
    return text.slice(0, start) + newText + text.slice(end);
  }, document.getText());
}
