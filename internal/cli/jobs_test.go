package cli

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gradvet/internal/check/checktest"
)

// jobProject fails only with three flags together, or under a launcher with --spare.
var jobProject = files{
	"pyproject.toml": "[project]\nname = 'p'\n[project.scripts]\nfit = 'train:main'\n",
	"train.py": `import argparse, math, os, random
import torch, yaml

def main():
    parser = argparse.ArgumentParser()
    for flag in ("--a", "--b", "--c", "--spare", "--sometimes", "--scaled"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--config")
    parser.add_argument("--mode", default="twice")
    args = parser.parse_args()
    if args.config:
        vars(args).update(yaml.safe_load(open(args.config)))
    net = torch.nn.Linear(2, 2)
    if args.spare:
        net.spare = torch.nn.Linear(2, 2)
    if "RANK" in os.environ:
        torch.distributed.init_process_group("gloo")
        net = torch.nn.parallel.DistributedDataParallel(net)
    optimizer = torch.optim.SGD(net.parameters(), lr=0.1)
    for _ in range(100):
        optimizer.zero_grad()
        loss = net(torch.randn(2, 2)).tanh().sum()
        if not math.isfinite(loss.item()):
            raise SystemExit
        if args.a and args.b and args.c and args.mode == "twice" or args.sometimes and random.random() < 0.1:
            loss.backward()
        loss.backward()
        optimizer.step()

if __name__ == "__main__":
    main()
`,
	"other.py":        "import torch\nx = torch.ones(1, requires_grad=True).exp()\nx.backward()  # gradvet: ignore[backward-twice]\n",
	"conf/all.yaml":   "a: true\nb: true\nc: true\n",
	"jobs/all.sbatch": "#!/bin/bash\n#SBATCH -N1\nFLAGS='--a --b'\nif [ \"$1\" != safe ]; then FLAGS+=' --c'; fi\npython train.py $FLAGS\n",
	"jobs/bare job":   "#!/bin/sh\npython train.py --a --b --c\n",
	"jobs/stale.sh":   "python gone.py\n",
}

func launched(t *testing.T, command string, more ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := Main(t.Context(), append([]string{"check", "--launch", command}, more...), nil, &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestJobHasExactlyItsSettings(t *testing.T) {
	enter(t, jobProject)
	for _, command := range []string{
		"python train.py --a --b --c", "fit --config conf/all.yaml", "python -m train --sometimes",
		"jobs/all.sbatch", "sbatch jobs/all.sbatch", "jobs/bare job", "cd jobs && python ../train.py --a --b --c",
	} {
		t.Run(command, func(t *testing.T) { launched(t, command).expect(t, 1, "error[backward-twice]", "Found 1 error in") })
	}
	for _, command := range []string{"python train.py --a --b", "sbatch jobs/all.sbatch safe", "python train.py --spare"} {
		t.Run(command, func(t *testing.T) { launched(t, command).expect(t, 0, "", "No findings in 1 file.") })
	}
	launched(t, "torchrun --nproc-per-node 2 train.py --spare").expect(t, 1, "error[ddp-unused-parameter", "Followed 1 of 1")
	launched(t, "python train.py", "--launch", "python train.py --a --b --c").expect(t, 1, "error[", "Found 1 error")
	launched(t, "python train.py --a --b --c --mode $MODE").expect(t, 1, "warning[", "Found 1 warning")
	launched(t, "python train.py --config conf/typo.yaml", "-e").expect(t, 0, "", "conf/typo.yaml: a job names this configuration")
}

func TestJobWithoutAProgramSaysWhy(t *testing.T) {
	enter(t, jobProject)
	for command, why := range map[string]string{
		"python trian.py":      "`trian.py` is not in the project",
		"python jobs/train.py": "`jobs/train.py` is not in the project",
		"python -m trian":      "`trian` is not in the project",
		"jobs/none.sbatch":     "`jobs/none.sbatch` is not in the project",
		"jobs/stale.sh":        "in jobs/stale.sh, `gone.py` is not in the project",
		"python $SCRIPT":       "whose value is not known",
		"make train":           "it runs no .py file",
		"":                     "it runs no .py file",
		"python 'train.py":     "it is no shell command",
	} {
		t.Run(command, func(t *testing.T) { launched(t, command).expect(t, 2, "", why) })
	}
	launched(t, "python train.py", "--write-baseline", "b.json").expect(t, 2, "", "cannot be used with")
}

func TestJobFromOtherFolders(t *testing.T) {
	workspace := files{"queue/run.job": "#!/bin/bash\ncd proj\npython train.py --a --b --c\n"}
	for name, text := range jobProject {
		workspace["proj/"+name] = text
	}
	enter(t, workspace)
	top, _ := os.Getwd()
	launched(t, "python proj/train.py --config proj/conf/all.yaml").expect(t, 1, "error[", "Found 1 error")
	launched(t, "python train.py --a --b --c", "proj").expect(t, 1, "error[", "Found 1 error")
	t.Chdir("proj")
	launched(t, filepath.ToSlash(filepath.Join(top, "queue", "run.job"))).expect(t, 1, "error[", "Found 1 error")
	t.Chdir("jobs")
	launched(t, "python ../train.py --config ../conf/all.yaml").expect(t, 1, "error[", "Found 1 error")
}

func TestConfiguredBaselineDoesNotHideAJobsFault(t *testing.T) {
	enter(t, jobProject)
	analysed(t, "check -q --write-baseline known.json").expect(t, 0, "", "")
	checktest.WriteIn(t, ".", files{"gradvet.toml": `baseline = "known.json"`})
	launched(t, "python train.py --sometimes").expect(t, 1, "error[", "Found 1 error")
	launched(t, "python train.py --sometimes", "--baseline", "known.json").expect(t, 0, "", "1 in the baseline")
}

func TestConfiguredLaunchesJoinAPlainCheck(t *testing.T) {
	project := maps.Clone(jobProject)
	delete(project, "jobs/all.sbatch")
	enter(t, project)
	analysed(t, "check --fail-on error").expect(t, 0, "warning[", "warning")
	checktest.WriteIn(t, ".", files{"gradvet.toml": "launches = [\n'fit --config conf/all.yaml',\n]"})
	analysed(t, "check --fail-on error").expect(t, 1, "error[backward-twice]", "Found 1 error")
	launched(t, "python train.py").expect(t, 0, "", "No findings")
	checktest.WriteIn(t, ".", files{"gradvet.toml": "launches = [\n'fit',\n'python gone.py',\n]"})
	analysed(t, "check").expect(t, 2, "", "gradvet.toml:3: `python gone.py` starts no Python program of the project")
}
