// Starts a real VS Code (code-server, shown in headless Chromium) with the packaged extension.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

export const repository = join(import.meta.dirname, "..", "..", "..");
// Only turns a hang into a failure; nothing waits this long when the tests pass.
const patience = 180_000;

const userSettings = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "chat.disableAIFeatures": true,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": "Dark Modern",
  "workbench.reduceMotion": "on",
  "security.workspace.trust.startupPrompt": "never",
  "remote.autoForwardPorts": false,
  "editor.occurrencesHighlight": "off",
  "workbench.hover.delay": 1_000_000, // Tooltips would cover the screenshots.
  "files.autoSave": "off",
  "terminal.integrated.defaultProfile.linux": "bash",
  "terminal.integrated.gpuAcceleration": "off",
  "editor.minimap.enabled": false,
};

const browserFlags = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
];

function required(name) {
  if (!process.env[name]) {
    throw new Error(`${name} must name a program; .ci/editors installs it and runs these tests`);
  }
  return process.env[name];
}

async function write(file, text) {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text, { mode: 0o755 });
}

/** Installs the extension in a fresh profile, and gives the server's address and a function that stops it. */
async function startCodeServer(home, askForTrust, withPython) {
  const program = required("CODE_SERVER");
  const env = {
    ...process.env,
    PATH: dirname(program) + delimiter + process.env.PATH, // Its wrapper script runs a bare `node`.
    XDG_CONFIG_HOME: home,
    XDG_DATA_HOME: home,
    EXTENSIONS_GALLERY: "{}",
    XDG_CACHE_HOME: home,
    VIRTUAL_ENV: undefined,
    CONDA_PREFIX: undefined,
    VSCODE_IPC_HOOK_CLI: undefined, // Set in a terminal of VS Code, it would hand our commands to that editor.
  };
  const profile = ["--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
  await write(join(home, "data", "User", "settings.json"), JSON.stringify(userSettings));
  if (withPython) {
    await cp(join(import.meta.dirname, "python"), join(home, "extensions", "ms-python.python-0.0.0"), { recursive: true });
  }
  // The wrapper splits its arguments at spaces, which the repository's path may have.
  await cp(join(import.meta.dirname, "..", "gradvet.vsix"), join(home, "gradvet.vsix"));
  await promisify(execFile)(program, [...profile, "--install-extension", join(home, "gradvet.vsix")], { env });

  const flags = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy".split(" ");
  const trust = askForTrust ? [] : ["--disable-workspace-trust"];
  const server = spawn(program, [...profile, ...flags, ...trust], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(server, "exit");
  const address = await new Promise((resolve, reject) => {
    let output = "";
    server.stdout.on("data", (chunk) => {
      output += chunk;
      const listening = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output);
      if (listening) {
        resolve(listening[1]);
      }
    });
    exited.then(() => reject(new Error(`code-server ended:\n${output}`)), reject);
  });
  const stop = async () => {
    process.kill(-server.pid, "SIGKILL");
    await exited;
  };
  return { address, stop };
}

/** Runs a test in a copy of the example project, with more files if given, and takes a screenshot at its end. */
export async function withEditor({ name, files = {}, askForTrust = false, withPython = false }, test) {
  const home = await mkdtemp(join(tmpdir(), "gradvet-"));
  const project = join(home, "storyteller");
  const cleanups = [() => rm(home, { recursive: true, force: true, maxRetries: 10 })];
  try {
    await cp(join(repository, "testdata", "example"), project, { recursive: true });
    for (const [file, text] of Object.entries(files)) {
      await write(join(project, file), text);
    }
    const server = await startCodeServer(home, askForTrust, withPython);
    cleanups.unshift(server.stop);
    const browser = await chromium.launch({ executablePath: required("CHROMIUM"), args: browserFlags, timeout: patience });
    cleanups.unshift(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1200, height: 760 }, permissions: ["clipboard-read", "clipboard-write"] });
    page.setDefaultTimeout(patience);
    const editor = new Editor(page, project);
    cleanups.unshift(() => editor.screenshot(name));
    await page.goto(`${server.address}/?folder=${encodeURIComponent(project)}`);
    await editor.ready();
    await test(editor);
  } finally {
    for (const cleanup of cleanups) {
      await cleanup().catch(console.error);
    }
  }
}

/** What a user does and sees. */
class Editor {
  constructor(page, project) {
    this.page = page;
    this.project = project;
    this.squiggles = page.locator(".squiggly-error, .squiggly-warning");
    this.problems = page.locator(".markers-panel");
  }

  screenshot(name) {
    return this.page.screenshot({ path: join(repository, "build", "screenshots", `${name}.png`) });
  }

  /** Repeats a gesture, ever more slowly, until it shows something: a busy VS Code drops keys, and closes menus. */
  async repeatUntilShown(locator, gesture) {
    const deadline = Date.now() + patience;
    for (let timeout = 3000; ; timeout *= 2) {
      try {
        await gesture({ timeout });
        return await locator.first().waitFor({ timeout });
      } catch (error) {
        if (await locator.first().isVisible()) {
          return;
        }
        if (Date.now() > deadline) {
          throw error;
        }
        await this.page.keyboard.press("Escape");
      }
    }
  }

  open(file) {
    return this.repeatUntilShown(this.activeTab(file), () => this.page.getByRole("treeitem", { name: file }).first().click());
  }

  async findInPalette(title) {
    const entry = this.page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first();
    await this.repeatUntilShown(entry, async (limit) => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(`>${title}`, limit);
    });
    return entry;
  }

  /** Until the extensions are registered, a notebook would open as JSON. */
  async ready() {
    await this.page.getByRole("treeitem", { name: "pyproject.toml" }).waitFor();
    await this.findInPalette("gradvet: Show Log");
    await this.page.keyboard.press("Escape");
  }

  /** Runs a command that is harmless to repeat, until its effect shows. */
  command(title, effect) {
    return this.repeatUntilShown(effect, async (limit) => (await this.findInPalette(title)).click(limit));
  }

  /** Waits for a row of the Problems panel. */
  async problem(text) {
    await this.command("Problems: Focus on Problems View", this.problems);
    const row = this.problems.getByRole("treeitem").filter({ hasText: text }).first();
    await row.waitFor();
    return row;
  }

  noProblems() {
    return this.problems.getByText("No problems have been detected").waitFor();
  }

  /** Goes to a problem and applies its first quick fix, which must have this title. */
  async quickFix(problem, title, effect) {
    const entry = this.page.locator(".action-widget .monaco-list-row.focused", { hasText: title });
    await this.repeatUntilShown(effect, async (limit) => {
      await problem.dblclick(limit);
      await this.page.locator(".monaco-editor.focused").waitFor(limit);
      await this.page.keyboard.press("Control+.");
      await entry.waitFor(limit);
      await this.page.keyboard.press("Enter");
    });
  }

  activeTab(file) {
    return this.page.locator(".tab.active", { hasText: file });
  }

  code(text) {
    return this.page.locator(".view-line", { hasText: text }).first();
  }

  notification(text) {
    return this.page.locator(".notification-list-item-message", { hasText: text }).first();
  }

  lens(text) {
    return this.page.locator(".codelens-decoration a", { hasText: text }).first();
  }

  status(text) {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  /** Replaces the workspace's settings. */
  configure(settings) {
    return write(join(this.project, ".vscode", "settings.json"), JSON.stringify(settings));
  }

  cursorOnLine(line) {
    return this.page.locator(".statusbar", { hasText: `Ln ${line}, Col` });
  }
}
