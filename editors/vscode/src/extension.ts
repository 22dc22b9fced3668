import * as vscode from "vscode";
import { explain } from "./explain";
import { Server } from "./server";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("gradvet", { log: true });
  const started = new Server(context.extensionPath, log);
  server = started;
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("gradvet.explain", () => explain(context.extensionPath, log)),
    vscode.commands.registerCommand("gradvet.restart", () => started.restart()),
    vscode.commands.registerCommand("gradvet.showLog", () => {
      log.show();
    }),
    // Granting trust fires this too, when it lets a workspace's own setting through.
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("gradvet.path") || change.affectsConfiguration("gradvet.speculative")) {
        await started.restart();
      }
    }),
  );
  await started.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
