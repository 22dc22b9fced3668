// Builds gradvet.vsix. Options:
//   --binary FILE   put this binary inside, instead of building one with Go
//   --no-binary     put none inside; the extension then looks on PATH
//   --out FILE      write the package here
import { execFileSync, execSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

const extension = join(import.meta.dirname, "..");
const dist = join(extension, "dist");
const { values: options } = parseArgs({
  options: { binary: { type: "string" }, "no-binary": { type: "boolean" }, out: { type: "string" } },
});
// npm runs scripts in the package's folder, and keeps the user's in INIT_CWD.
const fromUser = (file) => resolve(process.env.INIT_CWD ?? ".", file);

if (!existsSync(join(extension, "node_modules"))) {
  execSync("npm ci", { cwd: extension, stdio: "inherit" });
}
const esbuild = await import("esbuild");
const vsce = await import("@vscode/vsce");

rmSync(dist, { recursive: true, force: true });
await esbuild.build({
  entryPoints: [join(extension, "src", "extension.ts")],
  outfile: join(dist, "extension.js"),
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});

const name = process.platform === "win32" ? "gradvet.exe" : "gradvet";
const binary = join(dist, "bin", `${process.platform}-${process.arch}`, name);
if (options.binary) {
  cpSync(fromUser(options.binary), binary);
} else if (!options["no-binary"]) {
  execFileSync("go", ["build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/gradvet"], {
    cwd: join(extension, "..", ".."),
    stdio: "inherit",
  });
}

await vsce.createVSIX({
  cwd: extension,
  packagePath: options.out ? fromUser(options.out) : join(extension, "gradvet.vsix"),
  dependencies: false,
  allowMissingRepository: true,
  allowUnusedFilesPattern: true,
  skipLicense: true,
});
