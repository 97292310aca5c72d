// A macro's expansion and a file's listing: read-only documents beside their source, which follow its edits.

import path from "node:path";

import * as vscode from "vscode";

import { follow } from "./anchor";
import { afterEachCheck, columnBeside, messageOf, openDocument, VIEW_SCHEME, withAssembly } from "./editors";
import { LANGUAGE_ID, type TextView } from "./protocol";
import type { Server } from "./server";

const LANGUAGES = { expansion: LANGUAGE_ID, listing: "amdgpu-listing" };

interface View {
  kind: keyof typeof LANGUAGES;
  uri: vscode.Uri;
  source: string;
  /** The offset in the source of the line that was asked about. */
  anchor: number;
  shown: TextView;
  /** Counts the requests, so that a late answer is dropped. */
  asked: number;
}

export class TextViews implements vscode.TextDocumentContentProvider, vscode.DefinitionProvider {
  /** By their URIs. A source has at most one of each kind. */
  private readonly views = new Map<string, View>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    context.subscriptions.push(
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(VIEW_SCHEME, this),
      vscode.languages.registerDefinitionProvider({ scheme: VIEW_SCHEME }, this),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        for (const view of this.views.values()) {
          view.anchor = view.source === document.uri.toString() ? follow(view.anchor, contentChanges) : view.anchor;
        }
      }),
      vscode.workspace.onDidCloseTextDocument((document) => {
        // A change of language is reported as a closing too.
        if (document.isClosed) {
          this.views.delete(document.uri.toString());
        }
      }),
      afterEachCheck(server, () => this.refreshVisible()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.refreshVisible()),
    );
  }

  show(kind: View["kind"]): Promise<void> {
    return withAssembly(async (editor) => {
      const { document, selection } = editor;
      const { lineNumber, firstNonWhitespaceCharacterIndex } = document.lineAt(selection.active);
      const anchor = document.offsetAt(new vscode.Position(lineNumber, firstNonWhitespaceCharacterIndex));
      const source = document.uri.toString();
      const name = `${path.posix.basename(document.uri.path)} (${kind})`;
      const uri = vscode.Uri.from({ scheme: VIEW_SCHEME, path: name, query: source });
      const shown = await this.ask(kind, document, anchor);
      this.views.set(uri.toString(), { kind, uri, source, anchor, shown, asked: 0 });
      this.changed.fire(uri);

      const opened = await vscode.workspace.openTextDocument(uri);
      await vscode.languages.setTextDocumentLanguage(opened, LANGUAGES[kind]);
      const row = kind === "listing" ? shown.sources.findIndex((it) => it !== null && it[1] >= lineNumber) : 0;
      await vscode.window.showTextDocument(opened, {
        viewColumn: columnBeside(editor),
        preserveFocus: true,
        preview: false,
        selection: new vscode.Range(Math.max(row, 0), 0, Math.max(row, 0), 0),
      });
    });
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.views.get(uri.toString())?.shown.text ?? "; This view is from an earlier session. Open it again.\n";
  }

  provideDefinition(document: vscode.TextDocument, position: vscode.Position): vscode.Location | undefined {
    const shown = this.views.get(document.uri.toString())?.shown;
    const source = shown?.sources[position.line];
    const file = source && shown.files[source[0]];
    return file ? new vscode.Location(vscode.Uri.parse(file), new vscode.Position(source[1], 0)) : undefined;
  }

  private ask(kind: View["kind"], document: vscode.TextDocument, anchor: number): Promise<TextView> {
    const { line, character } = document.positionAt(anchor);
    const params = kind === "expansion" ? { position: { line, character } } : {};
    return this.server.ask<TextView>(`gcnls/${kind}`, document, params);
  }

  private async refreshVisible(): Promise<void> {
    for (const editor of vscode.window.visibleTextEditors) {
      const view = this.views.get(editor.document.uri.toString());
      const source = view && openDocument(view.source);
      if (!source) {
        continue;
      }
      const asked = ++view.asked;
      const shown = await this.ask(view.kind, source, view.anchor).catch((error: unknown) => ({
        text: `; ${messageOf(error)}\n`,
        sources: [],
        files: [],
      }));
      if (asked === view.asked) {
        const isNew = shown.text !== view.shown.text;
        view.shown = shown;
        if (isNew) {
          this.changed.fire(view.uri);
        }
      }
    }
  }
}
