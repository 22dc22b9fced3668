import { execFile } from "node:child_process";
import * as path from "node:path";
import * as vscode from "vscode";
import { findBinary } from "./binary";
import { describe, plain } from "./text";

/** The part of a finding in gradvet's JSON that is used here. Numbers start at 1. */
interface Finding {
  rule: string;
  message: string;
  help: string;
  path: string;
  cell?: number;
  line: number;
  column: number;
}

interface Answer {
  explanation: string;
  findings: Finding[];
}

/** Explains a crash log, and jumps to its cause. */
export async function explain(crashLog: string, extensionPath: string, log: vscode.LogOutputChannel): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (crashLog.trim() === "") {
    void vscode.window.showWarningMessage("gradvet: select a crash log, or copy one, and run the command again.");
    return;
  }
  const folders = foldersToSearch(editor?.document.uri);
  if (folders.length === 0) {
    void vscode.window.showWarningMessage("gradvet: open the folder of the project that crashed.");
    return;
  }
  const binary = await findBinary(extensionPath, log);
  if (binary === undefined) {
    return;
  }
  try {
    const answer = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "gradvet: explaining the crash" },
      () => firstCause(binary, folders, crashLog),
    );
    log.info(answer.explanation);
    await present(answer, log);
  } catch (error) {
    log.error(describe(error));
    void vscode.window.showErrorMessage(plain(describe(error)));
  }
}

/** The workspace's folders, the active file's first; without a workspace, the active file's own folder. */
function foldersToSearch(active: vscode.Uri | undefined): string[] {
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  if (folders.length === 0) {
    return active?.scheme === "file" ? [path.dirname(active.fsPath)] : [];
  }
  const own = active && vscode.workspace.getWorkspaceFolder(active)?.uri.fsPath;
  return own === undefined ? folders : [own, ...folders.filter((folder) => folder !== own)];
}

async function firstCause(binary: string, folders: string[], crashLog: string): Promise<Answer> {
  let answer: Answer = { explanation: "", findings: [] };
  for (const folder of folders) {
    answer = JSON.parse(await run(binary, folder, crashLog)) as Answer;
    if (answer.findings.length > 0) {
      const findings = answer.findings.map((finding) => ({ ...finding, path: path.resolve(folder, finding.path) }));
      return { ...answer, findings };
    }
  }
  return answer;
}

function run(binary: string, folder: string, crashLog: string): Promise<string> {
  const causeFound = 1;
  return new Promise((resolve, reject) => {
    const child = execFile(
      binary,
      ["explain", "--output-format", "json", "-", folder],
      { cwd: folder, maxBuffer: Infinity },
      (error, stdout, stderr) => {
        if (error === null || error.code === causeFound) {
          resolve(stdout);
        } else {
          reject(new Error(stderr.trim() || error.message));
        }
      },
    );
    // If gradvet stops before reading the log, its exit status says why.
    child.stdin?.on("error", () => undefined).end(crashLog);
  });
}

async function present({ explanation, findings }: Answer, log: vscode.LogOutputChannel): Promise<void> {
  const [best] = findings;
  if (best === undefined) {
    void vscode.window.showInformationMessage("gradvet found no cause.", { modal: true, detail: explanation });
    return;
  }
  await reveal(best);
  const [meaning, others] = ["What the Error Means", "Other Causes"];
  const buttons = findings.length > 1 ? [meaning, others] : [meaning];
  void vscode.window.showWarningMessage(plain(`Likely cause: ${best.message}. ${best.help}`), ...buttons).then(async (choice) => {
    if (choice === meaning) {
      log.show();
    } else if (choice === others) {
      await choose(findings);
    }
  });
}

async function choose(findings: Finding[]): Promise<void> {
  const items = findings.map((finding) => ({
    finding,
    label: finding.message,
    description: finding.rule,
    detail: `${vscode.workspace.asRelativePath(finding.path)}:${String(finding.line)}`,
  }));
  const chosen = await vscode.window.showQuickPick(items, { title: "Causes, best first" });
  if (chosen) {
    await reveal(chosen.finding);
  }
}

async function reveal(finding: Finding): Promise<void> {
  const uri = vscode.Uri.file(finding.path);
  const document =
    finding.cell === undefined
      ? await vscode.workspace.openTextDocument(uri)
      : (await vscode.workspace.openNotebookDocument(uri)).cellAt(finding.cell - 1).document;
  const line = document.lineAt(Math.min(finding.line, document.lineCount) - 1);
  // gradvet counts characters, VS Code UTF-16 units.
  const before = Array.from(line.text).slice(0, finding.column - 1);
  const cause = new vscode.Position(line.lineNumber, before.join("").length);
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(cause, cause) });
}
