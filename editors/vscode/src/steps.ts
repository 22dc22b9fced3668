import * as vscode from "vscode";
import type { Location } from "vscode-languageclient/node";
import type { Server } from "./server";
import { describe, plain } from "./text";

/** A line of the server's `gradvet/step`. */
interface Row {
  label: string;
  note: string;
  state?: string;
  location?: Location;
  rows: Row[];
}

const icons: Record<string, [icon: string, colour?: string]> = {
  trained: ["flame", "charts.green"],
  frozen: ["lock", "charts.blue"],
  "no-gradient": ["warning", "charts.yellow"],
  "no-optimizer": ["warning", "charts.yellow"],
  unknown: ["question"],
  mixed: ["symbol-class"],
};

/** How long the typing pauses before the tree follows it, since that costs a run of the script. */
const pause = 1500;

/** The tree of what one training step trains. */
export class StepView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("gradvet.step", { treeDataProvider: this });
  private readonly following = vscode.workspace.onDidChangeTextDocument(({ document }) => {
    if (document.uri.scheme !== "output") {
      this.refreshSoon();
    }
  });
  private step: Row | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly server: Server) {}

  /** Shows the step at a place, or else the one nearest to the cursor. */
  async show(place = this.cursor()): Promise<void> {
    try {
      const step = place && (await this.ask(place));
      if (!step) {
        void vscode.window.showInformationMessage("gradvet knows of no training step in this file.");
        return;
      }
      this.present(step);
      await vscode.commands.executeCommand("setContext", "gradvet.hasStep", true);
      await vscode.commands.executeCommand("gradvet.step.focus");
    } catch (error) {
      void vscode.window.showErrorMessage(plain(`gradvet: ${describe(error)}`));
    }
  }

  private cursor(): Location | undefined {
    const editor = vscode.window.activeTextEditor;
    const start = editor && { line: editor.selection.active.line, character: 0 };
    return start && { uri: editor.document.uri.toString(), range: { start, end: start } };
  }

  private ask({ uri, range }: Location): Promise<Row | null> {
    return this.server.request("gradvet/step", { textDocument: { uri }, position: range.start });
  }

  private present(step: Row): void {
    this.step = step;
    this.changed.fire(undefined);
  }

  private refreshSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.refresh(), pause);
  }

  private async refresh(): Promise<void> {
    const shown = this.step;
    if (shown?.location && this.view.visible) {
      // A request that an edit overtakes fails, and that edit asks again.
      const step = await this.ask(shown.location).catch(() => null);
      if (step && this.step === shown) {
        this.present(step);
      }
    }
  }

  getChildren(row?: Row): Row[] {
    return row?.rows ?? (this.step ? [this.step] : []);
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    // A module whose parts all fare alike says it all.
    const isUniform = row.state !== undefined && row.state !== "mixed";
    const item = new vscode.TreeItem(row.label, row.rows.length === 0 ? None : isUniform ? Collapsed : Expanded);
    item.description = row.note;
    item.tooltip = `${row.label}: ${row.note}`;
    const [icon, colour] = icons[row.state ?? ""] ?? [];
    if (icon !== undefined) {
      item.iconPath = new vscode.ThemeIcon(icon, colour === undefined ? undefined : new vscode.ThemeColor(colour));
    }
    if (row.location) {
      item.command = { title: "Go to Source", command: "gradvet.showPlace", arguments: [row.location] };
    }
    return item;
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(this.following, this.view, this.changed).dispose();
  }
}

export async function showPlace({ uri, range: { start } }: Location): Promise<void> {
  const at = new vscode.Position(start.line, start.character);
  await vscode.commands.executeCommand("vscode.open", vscode.Uri.parse(uri), { selection: new vscode.Range(at, at) });
}
