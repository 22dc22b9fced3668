import * as vscode from "vscode";

/** A traceback says more than an error's line alone, and that more than other text. */
const signs = [/Traceback \(most recent call last\)/, /\w+Error: /, /\S/];

/** Chooses among the selection, the clipboard and the terminal the first that looks most like a crash. */
export async function findCrashLog(): Promise<string> {
  const editor = vscode.window.activeTextEditor;
  const texts = [editor?.document.getText(editor.selection) ?? "", await vscode.env.clipboard.readText()];
  if (!texts.some((text) => signs[0]?.test(text))) {
    texts.push(await lastOutput());
  }
  return signs.flatMap((sign) => texts.filter((text) => sign.test(text)))[0] ?? "";
}

/** What the last command printed in the active terminal. VS Code gives that only by way of the clipboard. */
export async function lastOutput(): Promise<string> {
  if (vscode.window.activeTerminal === undefined) {
    return "";
  }
  const { clipboard } = vscode.env;
  const copied = await clipboard.readText();
  try {
    await clipboard.writeText("");
    await vscode.commands.executeCommand("workbench.action.terminal.copyLastCommandOutput");
    return await clipboard.readText();
  } finally {
    await clipboard.writeText(copied);
  }
}
