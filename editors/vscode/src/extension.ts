// Runs `gambol lsp` for as long as the extension is active.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  context.subscriptions.push(
    vscode.commands.registerCommand("gambol.restartServer", restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("gambol.path")) {
        await restart();
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  if (running?.isRunning()) {
    await running.dispose();
  }
}

async function restart(): Promise<void> {
  await deactivate();
  const command = vscode.workspace.getConfiguration("gambol").get("path", "gambol");
  const documentSelector = [
    { scheme: "file", language: "gambol" },
    { scheme: "untitled", language: "gambol" },
    { scheme: "file", language: "gambol-cues" },
  ];
  client = new LanguageClient("gambol", "Gambol", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(`Cannot run "${command} lsp". Install Gambol, or set "gambol.path".`);
  }
}
