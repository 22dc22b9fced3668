package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"gradvet/internal/source"
)

func showRange(r Range) string {
	return fmt.Sprintf("%d.%d-%d.%d", r.Min.Major, r.Min.Minor, r.Max.Major, r.Max.Minor)
}

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]string{
		"2.1": "{2 1} true", "1.13.1+cu117": "{1 13} true", "v2.2rc1": "{2 2} true",
		"2": "{0 0} false", "2.x": "{0 0} false", "": "{0 0} false", "-1.2": "{0 0} false",
	} {
		expect(t, text, fmt.Sprint(ParseVersion(text)), want)
	}
}

func TestConstraints(t *testing.T) {
	for text, want := range map[string]string{
		"==2.1.0+cu118": "2.1-2.1", "== 2.*": "2.0-2.999", "==2": "2.0-2.0", ">=1.9, <2.1": "1.9-2.0", "<2.1.2": "0.0-2.1", "<2": "0.0-1.999",
		">1.7,!=1.8.0": "1.7-0.0", "~=2.1": "2.1-2.999", "~=2.1.0": "2.1-2.1", "^1.12": "1.12-1.999", "^0.21.0": "0.21-0.21", "~1.8": "1.8-1.8",
		"=1.7.1=py3.8_0": "1.7-1.7", "==1.13 || ^2.0": "1.13-2.999", "*": "0.0-0.0", "(>=1.2)": "1.2-0.0",
	} {
		expect(t, text, showRange(parseConstraint(text)), want)
	}
}

var pinCases = []struct{ name, text, want string }{
	{"requirements.txt", "# torch==1.0\ntorchvision==0.9\n-f https://x/torch_stable.html\nTorch[opt] >= 1.8 ; os_name == '2.0' # 3.0", "1.8-0.0"},
	{"requirements.txt", "torch==2.0; a\ntorch==2.2; b", "2.0-2.2"},
	{"requirements/train.txt", "torch @ https://x/torch-2.1.0%2Bcu118-cp310-linux.whl", "2.1-2.1"},
	{"pyproject.toml", "[project]\ndependencies = ['torch>=2.1']\n[project.optional-dependencies]\nold = ['torch==1.9']", "2.1-0.0"},
	{"pyproject.toml", "[tool.poetry.dependencies]\ntorch = {version = '^1.9', source = 'x'}", "1.9-1.999"},
	{"Pipfile", "[packages]\ntorch = '==1.4.0'", "1.4-1.4"},
	{"uv.lock", "version = 1\n[[package]]\nname = \"torch\"\nversion = \"2.5.1\"\n[package.dependencies]\nversion = \"9\"", "2.5-2.5"},
	{"pylock.toml", "lock-version = \"1.0\"\n[[packages]]\nname = \"torch\"\nversion = \"2.6.0\"\n[[packages.wheels]]\nname = \"x\"", "2.6-2.6"},
	{"Pipfile.lock", `{"default": {"torch": {"hashes": [], "version": "==1.4.0"}}}`, "1.4-1.4"},
	{"pixi.toml", "[dependencies]\npytorch = '2.3.*'\n[feature.old.dependencies]\npytorch = '1.9.*'", "2.3-2.3"},
	{"pixi.toml", "[feature.gpu.target.linux-64.pypi-dependencies]\ntorch = {version = '>=2.2'}", "2.2-0.0"},
	{"pyproject.toml", "[tool.pixi.dependencies]\npytorch-gpu = '>=2.1,<2.4'", "2.1-2.3"},
	{"pixi.lock", "packages:\n- conda: https://x/linux-64/pytorch-2.4.1-cpu_mkl_0.conda\n- conda: https://x/pytorch-mutex-1.0-cpu.tar.bz2", "2.4-2.4"},
	{"pixi.lock", "packages:\n- pypi: https://x/torch-2.7.0-cp312-cp312-linux.whl\n  name: torch", "2.7-2.7"},
	{"pyproject.toml", "[tool.poetry.group.train.dependencies]\ntorch = '~1.13'", "1.13-1.13"},
	{"Dockerfile", "# FROM pytorch/pytorch:9.0\nFROM --platform=linux/amd64 pytorch/pytorch:1.4-cuda10.1-cudnn7-devel", "1.4-1.4"},
	{"docker/Dockerfile.gpu", "FROM pytorch/pytorch:1.4-cuda10.1\nRUN pip install \\\n  torch==1.8.1", "1.8-1.8"},
	{"Dockerfile", "FROM nvcr.io/nvidia/pytorch:23.10-py3", "0.0-0.0"},
	{"environment.yml", "dependencies:\n- pytorch::pytorch=1.7.1=py3.8_0\n- pip: [x==1]", "1.7-1.7"},
	{"conda.yaml", "dependencies:\n- pip:\n  - torch==1.11.0", "1.11-1.11"},
	{"setup.py", "'''Needs torch 9.0 or x>=1.'''\nneeds = ['torch>=1.6']\nsetup(install_requires=needs)", "1.6-0.0"},
	{"setup.cfg", "[options]\ninstall_requires =\n  torch<1.12\nother =\n  torch==3.0", "0.0-1.11"},
	{"README.md", "With torch==9.9.\n```\nconda install -c pytorch \\\n  pytorch=1.10.0 cudatoolkit=11.3\n```", "1.10-1.10"},
	{"README.md", "Faster than torch>=9.0.\n- PyTorch >= 1.7 with CUDA 10.2", "1.7-0.0"},
}

func TestPins(t *testing.T) {
	for _, c := range pinCases {
		expect(t, c.text, showRange(pinsFor(source.InMemory(files{c.name: c.text}), "")["torch"]), c.want)
	}
}

func TestNearestPinWins(t *testing.T) {
	project := source.InMemory(files{
		"requirements.txt":     "torch==2.0\npytorch_lightning==1.9\n",
		"a/requirements.txt":   "pytorch-lightning\ntorch>=1.0\n",
		"a/poetry.lock":        "[[package]]\nname = \"torch\"\nversion = \"1.5.0\"\n",
		"a/b/README.md":        "`pip install torch==1.1 'accelerate==0.20'`",
		"a/c/requirements.txt": "torch==1.2",
	})
	pins := pinsFor(project, "a/b")
	expect(t, "torch", where(pins["torch"].At), `a/poetry.lock:3 version = "1.5.0"`)
	expect(t, "lightning", where(pins["pytorch-lightning"].At), "requirements.txt:2 pytorch_lightning==1.9")
	expect(t, "accelerate", showRange(pins["accelerate"]), "0.20-0.20")
	expect(t, "at the root", showRange(pinsFor(project, ".")["torch"]), "2.0-2.0")
}

func TestRequirementsIncludeOthers(t *testing.T) {
	pins := pinsFor(source.InMemory(files{
		"requirements.txt": "torch>=1.0\n-r deps/base.txt  # shared\n-r missing.txt\n-r ../outside.txt",
		"deps/base.txt":    "--requirement=../requirements.txt\n-c limits.txt\nlightning==1.9.5",
		"deps/limits.txt":  "torch<1.5",
	}), ".")
	expect(t, "torch", showRange(pins["torch"]), "1.0-1.4")
	expect(t, "lightning", where(pins["pytorch-lightning"].At), "deps/base.txt:3 lightning==1.9.5")
}

func TestInstalled(t *testing.T) {
	prefix := t.TempDir()
	for _, name := range []string{
		"lib/python3.12/site-packages/torch-2.3.1+cpu.dist-info", "lib/python3.12/site-packages/torchvision-0.18.dist-info",
		"Lib/site-packages/accelerate-1.2.0.dist-info", "conda-meta/pytorch-1.9.0-cpu_0.json", "conda-meta/pytorch-lightning-2.1.0-pyh_0.json",
	} {
		if err := os.MkdirAll(filepath.Join(prefix, name), 0o750); err != nil {
			t.Fatal(err)
		}
	}
	got := files{}
	for name, pin := range Installed(prefix) {
		got[name] = showRange(pin)
	}
	expect(t, "installed", fmt.Sprint(got), "map[accelerate:1.2-1.2 pytorch-lightning:2.1-2.1 torch:2.3-2.3]")
	if got := Installed(""); len(got) != 0 {
		t.Errorf("without an environment, %v is installed", got)
	}
}

func pinsFor(p source.Project, dir string) Versions {
	return Pins(dir, func(folder string) FolderPins { return PinsIn(p, folder) })
}
