import * as vscode from "vscode";
import { type LanguageClientOptions, State } from "vscode-languageclient/node";
import { findBinary } from "./binary";
import { Client } from "./client";
import { selectedEnvironments } from "./environment";
import { languages } from "./languages";
import type { Status, StatusItem } from "./status";
import { describe } from "./text";

/** Runs `gradvet server`, one process at a time. */
export class Server {
  /** Whether a start has been asked for, whatever came of it. */
  isWanted = false;
  private client: Client | undefined;
  private queue = Promise.resolve();

  constructor(
    private readonly extensionPath: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: StatusItem,
  ) {}

  restart(): Promise<void> {
    this.isWanted = true;
    return this.enqueue(async () => {
      await this.end();
      if (!vscode.workspace.getConfiguration("gradvet").get<boolean>("enable", true)) {
        this.status.set({ state: "off", summary: "off", detail: "The setting gradvet.enable is off." });
        return;
      }
      const binary = await findBinary(this.extensionPath, this.log);
      if (binary === undefined) {
        this.status.set({ state: "error", summary: "not found", detail: "No gradvet binary was found, so nothing is checked." });
        return;
      }
      this.start(new Client(binary, await this.options()));
    });
  }

  stop(): Promise<void> {
    return this.enqueue(() => this.end());
  }

  async request<T>(method: string, params: object): Promise<T> {
    if (this.client?.state !== State.Running) {
      throw new Error("the server is not running.");
    }
    return this.client.sendRequest<T>(method, params);
  }

  private start(client: Client): void {
    this.client = client;
    const show = (status: Status): void => {
      if (this.client === client) {
        this.status.set(status);
      }
    };
    client.onNotification("gradvet/status", show);
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Starting) {
        show({ state: "analysing", summary: "starting", detail: "The server is starting." });
      } else if (newState !== State.Running) {
        show({ state: "error", summary: "stopped", detail: "The server has stopped, so nothing is checked." });
      }
    });
    // Not awaited, so that a server that never answers can still be restarted.
    client.start().catch((error: unknown) => {
      this.log.error(describe(error));
    });
  }

  private async end(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    try {
      await client?.dispose();
    } catch (error) {
      this.log.error(describe(error));
    }
  }

  /** Steps run in order, so that two restarts cannot leave two servers. */
  private enqueue(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((error: unknown) => {
      this.log.error(describe(error));
    });
    return this.queue;
  }

  private async options(): Promise<LanguageClientOptions> {
    const settings = vscode.workspace.getConfiguration("gradvet");
    return {
      // Notebooks are synced because the server asks for them.
      documentSelector: [
        ...languages.map((language) => ({ language, scheme: "file" })),
        { language: "python", scheme: "untitled" },
        { language: "python", notebook: "*" },
      ],
      initializationOptions: {
        // VS Code pulls closed files' findings only every two seconds; pushed ones arrive at once.
        pushDiagnostics: true,
        extras: true,
        diagnosticsInHover: true,
        run: settings.get("run"),
        openFilesOnly: settings.get("openFilesOnly"),
        inlayHints: settings.get("inlayHints"),
        environments: await selectedEnvironments(),
        // Left out unless it is on, so that the project's configuration decides.
        ...(settings.get<boolean>("speculative") === true && { speculative: true }),
      },
      outputChannel: this.log,
    };
  }
}
