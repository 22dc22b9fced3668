"""Builds the gradvet binary into a platform wheel."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

# The oldest macOS that Go supports.
MACOS = "12.0"
MACHINES = {"amd64": "x86_64", "arm64": "aarch64", "ppc64le": "ppc64le", "s390x": "s390x"}


class GoBuildHook(BuildHookInterface[Any]):
    """Puts the binary among the wheel's scripts."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise missing("Go 1.26 or later (https://go.dev/dl)")
        system, architecture, suffix, compiler = self.go_env("GOOS", "GOARCH", "GOEXE", "CC")
        compiler_command = shlex.split(compiler, posix=os.name != "nt")
        if shutil.which(compiler_command[0].strip('"')) is None:
            raise missing(f"a C compiler (`{compiler}` was not found; set CC to name another)")

        self.scratch = Path(tempfile.mkdtemp(prefix="gradvet-wheel-"))
        binary = self.scratch / f"gradvet{suffix}"
        static = system == "linux" and links_statically(compiler_command, self.scratch)
        self.compile(binary, static)
        build_data["shared_scripts"] = {str(binary): binary.name}
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag(system, architecture, static)}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.scratch)

    def go_env(self, *names: str) -> list[str]:
        done = subprocess.run(["go", "env", *names], cwd=self.root, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise missing(f"Go 1.26 or later, and `go env` failed: {done.stderr.strip()}")
        return done.stdout.splitlines()

    def compile(self, binary: Path, static: bool) -> None:
        linker_flags = "-s -w -linkmode external -extldflags -static" if static else "-s -w"
        command = ["go", "build", "-trimpath", "-buildvcs=false", "-tags", "netgo,osusergo", "-ldflags", linker_flags]
        environment = {**os.environ, "CGO_ENABLED": "1", "MACOSX_DEPLOYMENT_TARGET": MACOS}
        if subprocess.call([*command, "-o", str(binary), "./cmd/gradvet"], cwd=self.root, env=environment) != 0:
            sys.exit("error: `go build` failed; its messages are above.")


def missing(what: str) -> SystemExit:
    return SystemExit(f"error: building gradvet needs {what}. A wheel that is already built needs no compiler.")


def links_statically(compiler: list[str], scratch: Path) -> bool:
    """Some distributions keep the static C library in a package of its own."""
    program = scratch / "probe.c"
    program.write_text("int main(void) { return 0; }\n")
    command = [*compiler, "-static", "-pthread", "-o", str(scratch / "probe"), str(program)]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def platform_tag(system: str, architecture: str, static: bool) -> str:
    machine = MACHINES.get(architecture)
    if static and machine:
        return f"manylinux2014_{machine}.manylinux_2_17_{machine}.musllinux_1_1_{machine}"
    if system == "darwin":
        return f"macosx_{MACOS.replace('.', '_')}_{'arm64' if architecture == 'arm64' else machine}"
    return next(tag for tag in platform_tags() if not tag.startswith(("manylinux", "musllinux")))
