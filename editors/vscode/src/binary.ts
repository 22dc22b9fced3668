import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { programFolders } from "./environment";
import { describe, plain } from "./text";

const suffix = process.platform === "win32" ? ".exe" : "";

/** Finds a gradvet binary that runs. Where there is none, tells the user what to do. */
export async function findBinary(extensionPath: string, log: vscode.LogOutputChannel): Promise<string | undefined> {
  // The manifest restricts this setting, so VS Code hides an untrusted workspace's value.
  const setting = vscode.workspace.getConfiguration("gradvet").get("path", "").trim();
  const candidates = setting === "" ? await usual(extensionPath) : named(setting);
  let problem =
    setting === ""
      ? "gradvet was not found. Install it in the project's environment, put it on PATH, or set gradvet.path to it."
      : `gradvet was not found: gradvet.path is "${setting}", which is not an executable file.`;
  for (const binary of candidates.filter(isExecutable)) {
    try {
      log.info(`Found ${await versionOf(binary)} at ${binary}`);
      return binary;
    } catch (error) {
      problem = `${binary} does not run as gradvet: ${describe(error)}`;
    }
  }
  log.error(problem, "Tried:", candidates.join(", "));
  void offerSetting(problem);
  return undefined;
}

/** Fails for another program, and for a binary that needs a newer system than this one. */
async function versionOf(binary: string): Promise<string> {
  const { stdout } = await promisify(execFile)(binary, ["version"], { timeout: 60_000 });
  if (!stdout.startsWith("gradvet ")) {
    throw new Error("it does not print gradvet's version.");
  }
  return stdout.trim();
}

/** The project's own gradvet comes first, so that the editor agrees with its CI. */
async function usual(extensionPath: string): Promise<string[]> {
  const own = (await programFolders()).map((folder) => path.join(folder, `gradvet${suffix}`));
  return [...own, bundled(extensionPath), ...onPath("gradvet")];
}

/** A package built for one platform may be installed on another, as over Remote-SSH. */
function bundled(extensionPath: string): string {
  return path.join(extensionPath, "dist", "bin", `${process.platform}-${process.arch}`, `gradvet${suffix}`);
}

function named(setting: string): string[] {
  if (path.isAbsolute(setting)) {
    return [setting];
  }
  if (/^~[\\/]/.test(setting)) {
    return [path.join(os.homedir(), setting.slice(2))];
  }
  if (path.basename(setting) === setting) {
    return onPath(setting);
  }
  // A relative path leads to a file that the workspace supplies, even if the user wrote the setting.
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  return folders.flatMap((folder) => {
    const expanded = setting.replace(/^\$\{workspaceFolder(?::([^}]*))?\}/, (variable, name?: string) =>
      name === undefined || name === folder.name ? "." : variable,
    );
    return expanded.startsWith("${") ? [] : [path.join(folder.uri.fsPath, expanded)];
  });
}

/** Relative entries of PATH are passed over, since they too can lead into the workspace. */
function onPath(name: string): string[] {
  const file = name.endsWith(suffix) ? name : name + suffix;
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, file));
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

async function offerSetting(problem: string): Promise<void> {
  if (await vscode.window.showErrorMessage(plain(problem), "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "gradvet.path");
  }
}
