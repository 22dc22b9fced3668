import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { repository, withEditor } from "./editor.mjs";

const read = (...path) => readFileSync(join(repository, ...path), "utf8");
const crashLog = read("editors", "testdata", "crash.log");
const memory = read("testdata", "example", "model", "memory.py");
const causeLine = memory.split("\n").findIndex((line) => line.includes("self.summary = hidden")) + 1;
// The mark on the backward names the rule too.
const finding = /^(?!.* here: ).*stale-graph/s;
const binaries = join(repository, "editors", "vscode", "dist", "bin", `${process.platform}-${process.arch}`);

test("a lens shows what its step trains, and leads to what makes it fail", () => {
  const train = read("testdata", "example", "train.py").replace("    optimizer = ", "    model.embed.requires_grad_(False)\n$&");
  return withEditor({ name: "rule-page", files: { "train.py": train } }, async (editor) => {
    const row = (name) => editor.page.getByRole("treeitem", { name }).first();
    await editor.open("train.py");
    await editor.status("gradvet: 1/1 steps, torch >= 2.2").waitFor();
    await editor.repeatUntilShown(row(/embed \(Embedding\): frozen/), (limit) => editor.lens("gradvet: followed").click(limit));
    await editor.page.locator(".squiggly-info").first().waitFor({ state: "attached" });
    await editor.problem("stale-graph");
    await editor.screenshot("step");
    await editor.configure({ "gradvet.inlayHints": true });
    await editor.code("int64[8, 33] on cpu").waitFor();
    await editor.screenshot("hints");
    await editor.repeatUntilShown(editor.activeTab("memory.py"), (limit) => editor.lens("fails: ").click(limit));
    await editor.cursorOnLine(causeLine).waitFor();
    await editor.repeatUntilShown(editor.activeTab("storyteller.py"), (limit) => row(/head \(Linear\): trained/).click(limit));
    await editor.cursorOnLine(11).waitFor();

    await editor.repeatUntilShown(editor.page.locator(".quick-input-list", { hasText: "from pyproject.toml" }), (limit) =>
      editor.status("gradvet: ").click(limit),
    );
    await editor.screenshot("status");
    await editor.page.keyboard.press("Escape");
    await editor.repeatUntilShown(editor.activeTab("stale-graph.md"), (limit) => editor.problems.locator("a", { hasText: "stale-graph" }).first().click(limit));
  });
});

test("a configuration alone starts the project's own gradvet, which follows the interpreter and the settings", () => {
  const reset = "\n        if not yaml.safe_load(open('run.yaml'))['carry']:\n            model.memory.summary = torch.zeros(16)";
  const files = {
    "train.py": "import yaml\n" + read("testdata", "example", "train.py").replace("optimizer.step()", `$&${reset}`),
    "run.yaml": "width: 16\ncarry: true\n",
  };
  for (const [environment, torch] of [[".venv", "2.4.1"], [".chosen", "2.6.0"]]) {
    files[`${environment}/lib/python3.12/site-packages/torch-${torch}.dist-info/METADATA`] = "";
    files[`${environment}/bin/gradvet`] = `#!/bin/sh\necho $$ >"$0.$1"\nexec '${join(binaries, "gradvet")}' "$@"\n`;
  }
  return withEditor({ name: "settings", files, withPython: true }, async (editor) => {
    const note = (environment) => join(editor.project, environment, "bin", "gradvet.server");
    await editor.open("run.yaml");
    await editor.page.locator(".squiggly-info").first().waitFor({ state: "attached" });
    await editor.problem("this turns on a fault");
    await editor.status("torch 2.4").waitFor();
    await editor.screenshot("configuration");
    assert.equal(existsSync(note(".venv")), true);

    await editor.command("Python: Select Interpreter", editor.status("torch 2.6"));
    assert.equal(existsSync(note(".chosen")), true);

    // A binary that dies at once makes VS Code give the server up.
    writeFileSync(join(editor.project, ".chosen", "bin", "gradvet"), "#!/bin/sh\nexit 1\n");
    process.kill(Number(readFileSync(note(".chosen"), "utf8")), "SIGKILL");
    await editor.status("gradvet: stopped").waitFor();
    await editor.notification("server failed").waitFor({ state: "attached" });
    await editor.screenshot("stopped");

    await editor.configure({ "gradvet.enable": false });
    await editor.status("gradvet: off").waitFor();
    await editor.configure({ "gradvet.path": "${workspaceFolder}/tools/gradvet", "gradvet.openFilesOnly": true, "gradvet.run": "onSave" });
    await editor.status("gradvet: not found").waitFor();
    await editor.notification("tools/gradvet\", which is not an executable").waitFor({ state: "attached" });
    assert.equal(await editor.notification(/connection to server|server crashed/).count(), 0, "a dying server should get one message");
    cpSync(binaries, join(editor.project, "tools"), { recursive: true });
    await editor.command("gradvet: Show Log", editor.page.locator(".panel .view-line", { hasText: "[error]" }));
    await editor.command("gradvet: Restart Server", editor.status("1/1 steps"));
    await editor.problem("this turns on a fault");
    assert.doesNotMatch(await editor.problems.innerText(), /memory\.py\s+model/);
    await editor.open("train.py");
    await editor.problem("fails here");
    await editor.code("import yaml").click();
    await editor.page.keyboard.press("Control+A");
    await editor.page.keyboard.press("Delete");
    await editor.page.keyboard.press("Control+S");
    await editor.status("no steps").waitFor();
  });
});

test("a finding in a closed file is shown, explained on hover, and goes with its quick fix", () =>
  withEditor({ name: "fixed" }, async (editor) => {
    await editor.open("train.py");
    await editor.problem("memory.py");
    const problem = await editor.problem(finding);
    const hover = editor.page.locator(".monaco-hover", { hasText: "backward through the graph a second time" });
    await editor.repeatUntilShown(editor.cursorOnLine(causeLine), (limit) => problem.click(limit));
    await editor.squiggles.first().waitFor({ state: "attached" });
    await editor.screenshot("finding");
    await editor.command("Show or Focus Hover", hover);
    await editor.screenshot("hover");
    await editor.page.keyboard.press("Escape");

    await editor.quickFix(problem, /detach/i, editor.code(".detach()"));
    await editor.noProblems();
    await editor.squiggles.first().waitFor({ state: "detached" });
    assert.equal(readFileSync(join(editor.project, "model", "memory.py"), "utf8"), memory, "the fix should be unsaved");
  }));

test("a finding lies in its notebook cell, and goes with its quick fix", () => {
  const files = { "recurrent.ipynb": read("editors", "testdata", "recurrent.ipynb"), "train.py": "", "model/memory.py": "" };
  return withEditor({ name: "notebook-fixed", files }, async (editor) => {
    await editor.open("recurrent.ipynb");
    const loop = editor.page.locator(".code-cell-row", { hasText: "tanh" });
    await loop.locator(editor.squiggles).first().waitFor({ state: "attached" });
    const problem = await editor.problem(finding);
    assert.match(await problem.innerText(), /Ln 3,/);
    await editor.screenshot("notebook");

    await editor.quickFix(problem, /detach/i, editor.code(".detach()"));
    await editor.noProblems();
  });
});

test("explain jumps to the cause of the log on the clipboard, in the selection, or in the terminal", () =>
  withEditor({ name: "explain", files: { "crash.log": crashLog } }, async (editor) => {
    const explain = async () => {
      await editor.command("gradvet: Explain Crash Log", editor.activeTab("memory.py"));
      await editor.notification("Likely cause").waitFor({ state: "attached" });
      await editor.cursorOnLine(causeLine).waitFor();
    };
    const copy = (text) => editor.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await editor.open("train.py");
    await editor.repeatUntilShown(editor.page.locator(".statusbar", { hasText: "selected" }), (limit) => editor.code("import torch").click({ ...limit, clickCount: 3 }));
    await copy(crashLog);
    await explain();

    await copy("not a crash log");
    await editor.open("crash.log");
    await editor.repeatUntilShown(editor.page.locator(".statusbar", { hasText: "selected" }), async () => {
      await editor.code("Traceback").click();
      await editor.page.keyboard.press("Control+A");
    });
    await explain();

    await editor.open("train.py");
    // The mark beside the prompt shows that VS Code can tell where a command's output starts.
    await editor.command("Terminal: Focus on Terminal View", editor.page.locator(".terminal-command-decoration"));
    const nextPrompt = editor.page.locator(".xterm-rows", { hasText: /calling\sbackward\.\s*\S/ });
    // The first line break uses up any Escape that the shell still holds.
    await editor.repeatUntilShown(nextPrompt, () => editor.page.keyboard.type("\ncat crash.log\n"));
    await explain();
    assert.equal(await editor.page.evaluate(() => navigator.clipboard.readText()), "not a crash log");
  }));

test("a workspace chooses the binary only once it is trusted", () => {
  const files = {
    ".vscode/settings.json": JSON.stringify({ "gradvet.path": "./own-binary" }),
    ".venv/bin/gradvet": '#!/bin/sh\ntouch "$(dirname "$0")/../../own-binary.ran"\n',
    "own-binary": '#!/bin/sh\ntouch "$0.ran"\n',
  };
  return withEditor({ name: "trust", files, askForTrust: true }, async (editor) => {
    const ran = () => existsSync(join(editor.project, "own-binary.ran"));
    await editor.open("train.py");
    await editor.problem("stale-graph");
    assert.equal(ran(), false);

    const trust = editor.page.getByRole("button", { name: /^Trust/ }).first();
    await editor.command("Workspaces: Manage Workspace Trust", trust);
    await trust.click();
    await editor.notification("own-binary does not run as gradvet").waitFor({ state: "attached" });
    assert.equal(ran(), true);
  });
});
