import * as vscode from "vscode";
import type { Location } from "vscode-languageclient/node";
import { findCrashLog, lastOutput } from "./crashLog";
import { onInterpreterChange } from "./environment";
import { explain } from "./explain";
import { Server } from "./server";
import { StatusItem } from "./status";
import { showPlace, StepView } from "./steps";

let server: Server | undefined;

export async function activate({ extensionPath, subscriptions }: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("gradvet", { log: true });
  const status = new StatusItem();
  const own = new Server(extensionPath, log, status);
  const steps = new StepView(own);
  server = own;
  const renew = (): Promise<void> | undefined => (own.isWanted ? own.restart() : undefined);
  subscriptions.push(
    log,
    status,
    steps,
    vscode.commands.registerCommand("gradvet.explain", async () => explain(await findCrashLog(), extensionPath, log)),
    vscode.commands.registerCommand("gradvet.explainTerminal", async () => explain(await lastOutput(), extensionPath, log)),
    vscode.commands.registerCommand("gradvet.restart", () => own.restart()),
    vscode.commands.registerCommand("gradvet.showStatus", () => status.open()),
    vscode.commands.registerCommand("gradvet.showStep", (place?: Location) => steps.show(place)),
    vscode.commands.registerCommand("gradvet.showPlace", showPlace),
    vscode.commands.registerCommand("gradvet.showLog", () => {
      log.show();
    }),
    vscode.workspace.onDidChangeConfiguration((change) => (change.affectsConfiguration("gradvet") ? renew() : undefined)),
    vscode.workspace.onDidGrantWorkspaceTrust(renew),
    vscode.workspace.onDidOpenTextDocument((document) => (isPython(document) && !own.isWanted ? own.restart() : undefined)),
  );
  void onInterpreterChange(renew).then((listening) => listening && subscriptions.push(listening));
  // A YAML file or a shell script starts the server only in a project that has Python.
  const hasPython = vscode.workspace.textDocuments.some(isPython) || (await vscode.workspace.findFiles("**/*.{py,ipynb}", undefined, 1)).length > 0;
  if (hasPython && !own.isWanted) {
    await own.restart();
  }
}

function isPython(document: vscode.TextDocument): boolean {
  return document.languageId === "python";
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
