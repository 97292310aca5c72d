// Opens the list of mnemonics in an asm string. VS Code suggests nothing as you type in a string, and ignores a
// trigger character that is part of a word. The C family is served by the grammar, which marks its templates as code.

import { setImmediate } from "node:timers/promises";

import * as vscode from "vscode";

import { endsWithFamily } from "./hosts";
import { LANGUAGE_ID } from "./protocol";
import { isServed, type Server } from "./server";

export function suggestInAsmStrings(context: vscode.ExtensionContext, server: Server): void {
  async function changed({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): Promise<void> {
    const [change] = contentChanges;
    if (change?.text !== "_" || reason !== undefined || document.languageId === LANGUAGE_ID) {
      return;
    }
    const position = change.range.start.translate(0, 1);
    const before = document.getText(new vscode.Range(position.with({ character: 0 }), position));
    const isWanted = vscode.workspace.getConfiguration("editor", document).get("suggestOnTriggerCharacters");
    if (!isWanted || !endsWithFamily(before) || !isServed(document)) {
      return;
    }
    await setImmediate(); // Lets the language client send the change first.
    const isInTemplate = await server.hasCompletions(document, position);
    const editor = vscode.window.activeTextEditor;
    if (isInTemplate && editor?.document === document && editor.selection.active.line === position.line) {
      await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
    }
  }

  context.subscriptions.push(vscode.workspace.onDidChangeTextDocument(changed));
}
