import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";
import { findBinary } from "./binary";
import { describe } from "./text";

/** Runs `gradvet server`, one process at a time. */
export class Server {
  private client: LanguageClient | undefined;
  private queue = Promise.resolve();

  constructor(
    private readonly extensionPath: string,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  restart(): Promise<void> {
    void this.stop();
    return this.enqueue(async () => {
      const binary = await findBinary(this.extensionPath, this.log);
      if (binary === undefined) {
        return;
      }
      this.client = new LanguageClient("gradvet", "gradvet", { command: binary, args: ["server"] }, this.options());
      // Not awaited, so that a server that never answers can still be restarted.
      this.client.start().catch((error: unknown) => {
        this.log.error(describe(error));
      });
    });
  }

  stop(): Promise<void> {
    return this.enqueue(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose();
    });
  }

  /** Steps run in order, so that two restarts cannot leave two servers. */
  private enqueue(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((error: unknown) => {
      this.log.error(describe(error));
    });
    return this.queue;
  }

  private options(): LanguageClientOptions {
    return {
      // Configs and launch scripts decide findings too. Notebooks are synced because the server asks for them.
      documentSelector: [
        ...["python", "yaml", "json", "shellscript"].map((language) => ({ language, scheme: "file" })),
        { language: "python", scheme: "untitled" },
        { language: "python", notebook: "*" },
      ],
      // VS Code pulls closed files' findings only every two seconds; pushed ones arrive at once.
      initializationOptions: {
        pushDiagnostics: true,
        // Left out unless it is on, so that the project's configuration decides.
        ...(vscode.workspace.getConfiguration("gradvet").get<boolean>("speculative") === true && { speculative: true }),
      },
      outputChannel: this.log,
    };
  }
}
