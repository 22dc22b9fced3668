// Has the environments API of the Python extension. No interpreter is selected until the command selects that of `.chosen`.
const { dirname, join } = require("node:path");
const vscode = require("vscode");

exports.activate = () => {
  const changed = new vscode.EventEmitter();
  let path = "python";
  vscode.commands.registerCommand("python.setInterpreter", () => {
    const chosen = join(vscode.workspace.workspaceFolders[0].uri.fsPath, ".chosen", "bin", "python");
    // A test may repeat the command, and must not cause a second restart by it.
    if (path !== chosen) {
      path = chosen;
      changed.fire({ path });
    }
  });
  return {
    environments: {
      getActiveEnvironmentPath: () => ({ id: path, path }),
      resolveEnvironment: async (active) => (active.path === "python" ? undefined : { executable: { sysPrefix: dirname(dirname(active.path)) } }),
      onDidChangeActiveEnvironmentPath: changed.event,
    },
  };
};
