import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

/**
 * A client of `gradvet server` that logs every error and announces only the first.
 * A dying server causes several at once, and after three in a moment VS Code shows no further message.
 */
export class Client extends LanguageClient {
  private hasAnnounced = false;

  constructor(binary: string, options: LanguageClientOptions) {
    // Without this handler the library shows each failed start itself.
    super("gradvet", "gradvet", { command: binary, args: ["server"] }, { ...options, initializationFailedHandler: () => false });
  }

  override error(message: string, data?: unknown, show: boolean | "force" = true): void {
    super.error(message, data, false);
    if (show !== false && !this.hasAnnounced) {
      this.hasAnnounced = true;
      void offerLog();
    }
  }
}

async function offerLog(): Promise<void> {
  if (await vscode.window.showErrorMessage("gradvet's server failed. The log has the details.", "Show Log")) {
    await vscode.commands.executeCommand("gradvet.showLog");
  }
}
