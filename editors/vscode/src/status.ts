import * as vscode from "vscode";
import { languages } from "./languages";

/** The server's `gradvet/status`, or what the extension knows in its absence. */
export interface Status {
  state: "analysing" | "ready" | "error" | "off";
  summary: string;
  detail: string;
}

const icons = { analysing: "sync~spin", ready: "check", error: "error", off: "circle-slash" };

/** Shows the server's health and the coverage, beside the files that it checks. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("gradvet.status", vscode.StatusBarAlignment.Left);
  private readonly following = vscode.window.onDidChangeActiveTextEditor(() => {
    this.place();
  });

  set({ state, summary, detail }: Status): void {
    this.item.name = "gradvet";
    this.item.text = `$(${icons[state]}) gradvet: ${summary}`;
    this.item.tooltip = detail;
    this.item.command = "gradvet.showStatus";
    this.item.backgroundColor = state === "error" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.place();
  }

  /** Lists the details, with what can be done about them. */
  async open(): Promise<void> {
    const details = typeof this.item.tooltip === "string" ? this.item.tooltip.split("\n") : [];
    const chosen = await vscode.window.showQuickPick<vscode.QuickPickItem & { command?: [string, ...string[]] }>(
      [
        ...details.map((label) => ({ label })),
        { label: "", kind: vscode.QuickPickItemKind.Separator },
        { label: "$(output) Show Log", command: ["gradvet.showLog"] },
        { label: "$(debug-restart) Restart Server", command: ["gradvet.restart"] },
        { label: "$(gear) Open Settings", command: ["workbench.action.openSettings", "gradvet."] },
      ],
      { title: "gradvet" },
    );
    if (chosen?.command) {
      await vscode.commands.executeCommand(...chosen.command);
    }
  }

  private place(): void {
    const document = vscode.window.activeTextEditor?.document;
    if (this.item.text !== "" && (document === undefined || document.uri.scheme === "output" || languages.includes(document.languageId))) {
      this.item.show();
    } else {
      this.item.hide();
    }
  }

  dispose(): void {
    this.following.dispose();
    this.item.dispose();
  }
}
