// Searches the instructions of the file's processor, and shows the page of one.

import * as vscode from "vscode";

import { messageOf, servedEditor } from "./editors";
import type { Instructions } from "./protocol";
import type { Server } from "./server";

const SCHEME = "gcnls-reference";

export class Reference implements vscode.TextDocumentContentProvider {
  /** By their URIs. */
  private readonly pages = new Map<string, string>();

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    context.subscriptions.push(vscode.workspace.registerTextDocumentContentProvider(SCHEME, this));
  }

  async search(): Promise<void> {
    const editor = servedEditor();
    const document = editor?.document;
    try {
      const list = await this.server.ask<Instructions>("gcnls/instructions", document);
      const mnemonic = await pick(list, editor && wordAtCursor(editor));
      const page = mnemonic && (await this.server.ask<string | null>("gcnls/instructionPage", document, { mnemonic }));
      if (page) {
        const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${list.target ?? "any"}/${mnemonic}` });
        this.pages.set(uri.toString(), page);
        await vscode.commands.executeCommand("markdown.showPreviewToSide", uri);
      }
    } catch (error) {
      void vscode.window.showErrorMessage(messageOf(error));
    }
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.pages.get(uri.toString()) ?? "This page is from an earlier session. Search for it again.";
  }
}

function wordAtCursor({ document, selection }: vscode.TextEditor): string | undefined {
  const word = document.getWordRangeAtPosition(selection.active, /\w+/);
  return word && document.getText(word).toLowerCase().replace(/_(?:e32|e64|e64_dpp|dpp|sdwa)$/, "");
}

/** Starts at `current`, if that is a mnemonic. */
function pick({ target, instructions }: Instructions, current: string | undefined): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick();
  picker.title = `Instructions of ${target ?? "all processors"}`;
  picker.placeholder = "Type part of a name, or of what it does";
  picker.matchOnDescription = true;
  picker.items = instructions.map(({ mnemonic, summary }) => ({ label: mnemonic, description: summary }));
  if (picker.items.some(({ label }) => label === current)) {
    picker.value = current ?? "";
  }
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      resolve(picker.selectedItems[0]?.label);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}
