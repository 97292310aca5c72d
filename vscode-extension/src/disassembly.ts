// Opens a code object as a read-only disassembly, which the server then serves like any assembly.

import { open } from "node:fs/promises";

import * as vscode from "vscode";

import { isCodeObject, questionIn } from "./codeObject";
import { messageOf } from "./editors";
import { DISASSEMBLY_SCHEME, LANGUAGE_ID } from "./protocol";
import type { Server } from "./server";

const EDITORS = ["gcnls.codeObject", "gcnls.objectFile"];
const SUFFIX = " (disassembly)";
const HEADER_BYTES = 32;

export class Disassemblies implements vscode.TextDocumentContentProvider, vscode.CustomReadonlyEditorProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  /** By the URIs of the open disassemblies. */
  private readonly watchers = new Map<string, vscode.Disposable>();
  /** The text that `show` has just got, for the document that it opens. */
  private fresh: { uri: string; text: string } | undefined;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    context.subscriptions.push(
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(DISASSEMBLY_SCHEME, this),
      ...EDITORS.map((id) => vscode.window.registerCustomEditorProvider(id, this)),
      vscode.workspace.onDidOpenTextDocument((document) => this.adopt(document)),
      vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
        // A change of language is reported as a closing too.
        if (isClosed) {
          this.watchers.get(uri.toString())?.dispose();
          this.watchers.delete(uri.toString());
        }
      }),
    );
  }

  /** Asks for the file if none is given, and for the processor if the file does not settle it. */
  async show(given?: vscode.Uri, viewColumn = vscode.ViewColumn.Active): Promise<void> {
    const file = given ?? (await vscode.window.showOpenDialog({ openLabel: "Disassemble" }))?.[0];
    try {
      const found = file && (await this.disassembleOrAsk(file));
      if (found) {
        const uri = file.with({ scheme: DISASSEMBLY_SCHEME, path: file.path + SUFFIX, query: found.flags.join(" ") });
        this.fresh = { uri: uri.toString(), text: found.text };
        // `showTextDocument` would keep the document, and its problems, for minutes after its tab is closed.
        await vscode.commands.executeCommand("vscode.open", uri, { viewColumn, preview: false });
      }
    } catch (error) {
      void vscode.window.showErrorMessage(asPlainText(messageOf(error)));
    } finally {
      this.fresh = undefined;
    }
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    if (this.fresh?.uri === uri.toString()) {
      return this.fresh.text;
    }
    const asComment = (error: unknown) => messageOf(error).replace(/^/gm, "; ") + "\n";
    return this.disassemble(fileOf(uri), uri.query.match(/--(target|entry)=\S+/g) ?? []).catch(asComment);
  }

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose: () => undefined };
  }

  /** Only a custom editor can claim a binary file. It gives way to a text editor at once. */
  async resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): Promise<void> {
    const isOurs = !uri.path.endsWith(".co") || (uri.scheme === "file" && isCodeObject(await headerOf(uri)));
    // VS Code shows an error for a panel that is gone before this call has returned.
    setTimeout(() => {
      const { viewColumn } = panel;
      const shown = isOurs
        ? this.show(uri, viewColumn)
        : vscode.commands.executeCommand("vscode.openWith", uri, "default", viewColumn);
      void shown.then(() => void panel.dispose());
    });
  }

  private async adopt(document: vscode.TextDocument): Promise<void> {
    const { uri } = document;
    if (uri.scheme !== DISASSEMBLY_SCHEME || this.watchers.has(uri.toString())) {
      return;
    }
    const file = fileOf(uri);
    const inFolder = new vscode.RelativePattern(vscode.Uri.joinPath(file, ".."), "*");
    const watcher = vscode.workspace.createFileSystemWatcher(inFolder);
    const refresh = (built: vscode.Uri) => {
      if (built.fsPath === file.fsPath) {
        this.changed.fire(uri);
      }
    };
    watcher.onDidChange(refresh);
    watcher.onDidCreate(refresh);
    this.watchers.set(uri.toString(), watcher);
    await vscode.languages.setTextDocumentLanguage(document, LANGUAGE_ID);
  }

  private async disassembleOrAsk(
    file: vscode.Uri,
    flags: string[] = [],
  ): Promise<{ flags: string[]; text: string } | undefined> {
    try {
      return { flags, text: await this.disassemble(file, flags) };
    } catch (error) {
      const all = (await this.server.processors()).map(({ name }) => name);
      const question = questionIn(messageOf(error), all);
      if (!question || flags.some((it) => it.startsWith(question.flag))) {
        throw error;
      }
      const answer = await vscode.window.showQuickPick(question.choices, { placeHolder: question.text });
      return answer ? this.disassembleOrAsk(file, [...flags, `${question.flag}=${answer}`]) : undefined;
    }
  }

  private async disassemble(file: vscode.Uri, flags: string[]): Promise<string> {
    if (file.scheme !== "file") {
      throw new Error("Only a file on a disk can be disassembled.");
    }
    const text = await this.server.run(["disasm", "--words", ...flags, "--", file.fsPath]);
    // Raw code has no heading that names its processor.
    const target = flags.find((it) => it.startsWith("--target="))?.slice("--".length);
    return target && !text.includes("; gcnls: target=") ? `; gcnls: ${target}\n${text}` : text;
  }
}

function fileOf(disassembly: vscode.Uri): vscode.Uri {
  return disassembly.with({ scheme: "file", path: disassembly.path.slice(0, -SUFFIX.length), query: "" });
}

async function headerOf(file: vscode.Uri): Promise<Buffer> {
  const handle = await open(file.fsPath);
  const { buffer } = await handle.read(Buffer.alloc(HEADER_BYTES)).finally(() => handle.close());
  return buffer;
}

/** A notification would make a link of `[text](address)` in the name of a file. */
function asPlainText(message: string): string {
  return message.replaceAll("](", "] (");
}
