import * as path from "node:path";
import * as vscode from "vscode";

/** The part of the Python extension's API that is used here. */
interface PythonEnvironments {
  getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
  resolveEnvironment(active: { path: string }): Promise<{ executable: { sysPrefix?: string } } | undefined>;
  onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
}

/** Gives undefined if the Python extension is absent, disabled or broken. */
async function pythonEnvironments(): Promise<PythonEnvironments | undefined> {
  try {
    return (await vscode.extensions.getExtension<{ environments?: PythonEnvironments }>("ms-python.python")?.activate())?.environments;
  } catch {
    return undefined;
  }
}

export async function onInterpreterChange(listener: () => unknown): Promise<vscode.Disposable | undefined> {
  return (await pythonEnvironments())?.onDidChangeActiveEnvironmentPath(listener);
}

/** The environment of the interpreter that is selected for each workspace folder, by the folder's path. */
export async function selectedEnvironments(): Promise<Record<string, string>> {
  const python = await pythonEnvironments();
  const selected: Record<string, string> = {};
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const resolved = await python?.resolveEnvironment(python.getActiveEnvironmentPath(uri)).catch(() => undefined);
    if (resolved?.executable.sysPrefix) {
      selected[uri.fsPath] = resolved.executable.sysPrefix;
    }
  }
  return selected;
}

/** The folders in which the project's environments keep their programs. An untrusted workspace has no say in them. */
export async function programFolders(): Promise<string[]> {
  const own = vscode.workspace.isTrusted
    ? [...Object.values(await selectedEnvironments()), ...(vscode.workspace.workspaceFolders ?? []).map(({ uri }) => path.join(uri.fsPath, ".venv"))]
    : [];
  return [...own, process.env.VIRTUAL_ENV ?? "", process.env.CONDA_PREFIX ?? ""]
    .filter((prefix) => path.isAbsolute(prefix))
    .map((prefix) => path.join(prefix, process.platform === "win32" ? "Scripts" : "bin"));
}
