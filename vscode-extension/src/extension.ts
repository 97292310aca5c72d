import * as vscode from "vscode";

import { selectProcessor } from "./picker";
import { Server } from "./server";
import { showProcessorInStatusBar } from "./statusBar";
import { suggestInAsmStrings } from "./suggest";
import { takeOverAmdgpuFiles } from "./takeover";

let runningServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context);
  runningServer = server;
  showProcessorInStatusBar(context, server);
  suggestInAsmStrings(context, server);
  takeOverAmdgpuFiles(context);
  context.subscriptions.push(
    vscode.commands.registerCommand("gcnls.selectProcessor", () => selectProcessor(server)),
    vscode.commands.registerCommand("gcnls.restartServer", () => server.restart()),
  );
}

export async function deactivate(): Promise<void> {
  await runningServer?.stop();
}
