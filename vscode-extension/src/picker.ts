// Changes a document's processor, in a place that takes effect for that document.

import * as vscode from "vscode";

import { servedEditor } from "./editors";
import { lineComment } from "./hosts";
import type { Processor } from "./protocol";
import type { Server } from "./server";
import { targetCommentEdit } from "./targetComment";

interface Choice extends vscode.QuickPickItem {
  /** Absent in the choice that clears the setting. */
  processor?: Processor;
}

export async function selectProcessor(server: Server): Promise<void> {
  const document = servedEditor()?.document;
  const current = document && (await server.documentTarget(document));
  if (!document || !current) {
    void vscode.window.showInformationMessage("gcnls is not checking this file, so it has no processor to change.");
    return;
  }
  if (current.source === "option") {
    void vscode.window.showInformationMessage("The server was started with --target, which outranks any other choice.");
    return;
  }

  const settingDecides = current.source === "none" || current.source === "setting";
  const choices = (await server.processors()).map((processor) => choiceOf(processor, current.targets));
  if (current.source === "setting") {
    choices.unshift({ label: "Any processor", description: "report only what is wrong on all of them" });
  }
  const choice = await vscode.window.showQuickPick(choices, {
    title: settingDecides
      ? "Processor for files that name none (the gcnls.target setting)"
      : `Processor for this file (a '${lineComment(document.languageId)} gcnls: target=' comment in it)`,
    placeHolder: "Type a name or an architecture",
    matchOnDescription: true,
  });

  if (choice && settingDecides) {
    await writeSetting(choice.processor?.name ?? "");
  } else if (choice?.processor) {
    await writeComment(document, choice.processor);
  }
}

function choiceOf(processor: Processor, currentTargets: string[]): Choice {
  const notes = [processor.architecture, ...processor.aliases];
  if (processor.provisional) {
    notes.push("provisional");
  }
  if (currentTargets.some((target) => target.split(":")[0] === processor.name)) {
    notes.push("current");
  }
  return { label: processor.name, description: notes.join(", "), processor };
}

async function writeSetting(name: string): Promise<void> {
  const scope = vscode.workspace.workspaceFolders
    ? vscode.ConfigurationTarget.Workspace
    : vscode.ConfigurationTarget.Global;
  await vscode.workspace.getConfiguration("gcnls").update("target", name, scope);
}

/** Leaves the document unsaved, and the edit on its undo stack. */
async function writeComment(document: vscode.TextDocument, processor: Processor): Promise<void> {
  const { start, end, text } = targetCommentEdit(document.getText(), processor, lineComment(document.languageId));
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, new vscode.Range(document.positionAt(start), document.positionAt(end)), text);
  if (!(await vscode.workspace.applyEdit(edit))) {
    void vscode.window.showErrorMessage("The processor was not changed: this file cannot be edited.");
  }
}
