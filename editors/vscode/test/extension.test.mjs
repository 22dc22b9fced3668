import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { repository, withEditor } from "./editor.mjs";

const read = (...path) => readFileSync(join(repository, ...path), "utf8");
const crashLog = read("editors", "testdata", "crash.log");
const memory = read("testdata", "example", "model", "memory.py");
const causeLine = memory.split("\n").findIndex((line) => line.includes("self.summary = hidden")) + 1;

test("a finding in a closed file is shown, explained on hover, and goes with its quick fix", () =>
  withEditor({ name: "fixed" }, async (editor) => {
    await editor.open("train.py");
    await editor.problem("memory.py");
    const problem = await editor.problem("stale-graph");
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
    const problem = await editor.problem("stale-graph");
    assert.match(await problem.innerText(), /Ln 3,/);
    await editor.screenshot("notebook");

    await editor.quickFix(problem, /detach/i, editor.code(".detach()"));
    await editor.noProblems();
  });
});

test("explain jumps to the cause of the log on the clipboard, or in the selection", () =>
  withEditor({ name: "explain", files: { "crash.log": crashLog } }, async (editor) => {
    const explain = async () => {
      await editor.command("gradvet: Explain Crash Log", editor.activeTab("memory.py"));
      await editor.notification("Likely cause").waitFor({ state: "attached" });
      await editor.cursorOnLine(causeLine).waitFor();
    };
    const copy = (text) => editor.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await editor.open("train.py");
    await copy(crashLog);
    await explain();

    await copy("not a crash log");
    await editor.open("crash.log");
    await editor.repeatUntilShown(editor.page.locator(".statusbar", { hasText: "selected" }), async () => {
      await editor.code("Traceback").click();
      await editor.page.keyboard.press("Control+A");
    });
    await explain();
  }));

test("a missing binary gets a clear message, and a restart finds it once it is there", () => {
  const files = { ".vscode/settings.json": JSON.stringify({ "gradvet.path": "tools/gradvet" }) };
  return withEditor({ name: "restart", files }, async (editor) => {
    await editor.open("train.py");
    await editor.notification('gradvet.path is "tools/gradvet"').waitFor();

    cpSync(join(repository, "editors", "vscode", "dist", "bin", `${process.platform}-${process.arch}`), join(editor.project, "tools"), {
      recursive: true,
    });
    const logged = (text) => editor.page.locator(".panel .view-line", { hasText: text });
    await editor.command("gradvet: Show Log", logged("[error]"));
    await editor.command("gradvet: Restart Server", logged("Found"));
    await editor.problem("stale-graph");
  });
});

test("a workspace chooses the binary only once it is trusted", () => {
  const files = {
    ".vscode/settings.json": JSON.stringify({ "gradvet.path": "./own-binary" }),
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
