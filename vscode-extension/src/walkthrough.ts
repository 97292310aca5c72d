// The kernel on which the walkthrough's steps can be tried.

import { readFile } from "node:fs/promises";

import * as vscode from "vscode";

import { LANGUAGE_ID } from "./protocol";

/** As an untitled copy, with the cursor on a macro's call. */
export async function openExample(context: vscode.ExtensionContext): Promise<void> {
  const content = await readFile(context.asAbsolutePath("walkthrough/example.s"), "utf8");
  const document = await vscode.workspace.openTextDocument({ language: LANGUAGE_ID, content });
  const call = document.positionAt(content.lastIndexOf("sum_squares"));
  const selection = new vscode.Range(call, call);
  await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Beside, selection });
}
