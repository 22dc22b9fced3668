package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/source"
)

var launchProject = files{
	"train.py": "", "tools/test.py": "", "src/pkg/__main__.py": "", "deep/lib/run.py": "", "a/twin.py": "", "b/twin.py": "",
	"conf/fsdp.yaml": "distributed_type: FSDP\nnum_processes: 4",
	"conf/one.yaml":  "distributed_type: NO\nnum_processes: 1",
	"tools/dist.sh":  "CONFIG=$1\ntorchrun --nproc_per_node=$2 $(dirname \"$0\")/test.py $CONFIG ${@:3}",
	"tools/flags.sh": "LR=1\nwhile [[ $# -gt 0 ]]; do case $1 in --lr) LR=$2; shift 2;; *) shift;; esac; done\npython train.py $LR",
	"tools/vars.sh":  "SIZE=7",
}

func projectWith(name, text string) source.Project {
	project := maps.Clone(launchProject)
	project[name] = text
	return source.InMemory(project)
}

func showLaunches(launches []Launch) string {
	var lines []string
	for _, l := range launches {
		var words []string
		if l.Dir != "." {
			words = append(words, "in:"+l.Dir)
		}
		for _, name := range slices.Sorted(maps.Keys(l.Env)) {
			words = append(words, name+"="+l.Env[name].Text)
		}
		if l.Launcher != "" {
			words = append(words, fmt.Sprintf("%s:%d%s", l.Launcher, l.Processes, l.Strategy))
		}
		words = append(words, l.Script)
		for _, arg := range l.Args {
			words = append(words, strings.ReplaceAll(arg.Text, " ", "·"))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, " | ")
}

var scriptCases = [][2]string{
	// Words.
	{`python -u -W ignore train.py --a "b c" 'd'\ e "" > log 2>&1 &`, "train.py --a b·c d·e "},
	{"A=${1:-x}; B=$2; python3 train.py $A ${B:-y} $B out/$C/z \"$@\"", "train.py x y * out/*/z"},
	{": ${N:=2}; P=a/b.c; python train.py $((N * (3 + 1))) ${P%.*} ${P##*/} ${N:+on} ${Z:+off} $(date)", "train.py 8 a/b b.c on *"},
	{"O='--a 1'; O=\"$O --b\"; O+=' 2'; python train.py $O \"$O\"", "train.py --a 1 --b 2 --a·1·--b·2"},
	{"A=(--a 'b c'); A+=(d); python train.py \"${A[@]}\" ${A[2]} ${#A[@]}", "train.py --a b·c d d 3"},
	{"export A=1; B=2; C=3; export C; D=4 env E=5 python train.py", "A=1 C=3 D=4 E=5 train.py"},
	{"CMD=\"python train.py --a 'b c'\"; eval $CMD; bash -c 'python train.py d'", "train.py --a b·c | train.py d"},

	// Paths.
	{"cd tools && python test.py; cd ..; python train.py", "in:tools tools/test.py | train.py"},
	{"R=$(cd \"$(dirname \"${BASH_SOURCE[0]}\")/..\"; pwd); cd $R/tools; PYTHONPATH=$R:$R/src python $R/train.py --c=$R/conf/a", "in:tools PYTHONPATH=..:../src train.py --c=../conf/a"},
	{"python lib/run.py; python /home/me/code/tools/test.py; python twin.py; python other/train.py", "in:deep deep/lib/run.py | tools/test.py"},
	{"python -m pkg a; python -m tools.test b; python -m pip install x; python -m run; cat train.py", "src/pkg/__main__.py a | tools/test.py b"},
	{"python -m deep.tools.test a; python -m other.tools.test b; python -m deep.train c", "tools/test.py a"},
	{"$PYTHON $ROOT/train.py a; ./train.py b; python -m pdb train.py c", "train.py a | train.py b | train.py c"},

	// Control.
	{"for s in 1 2; do python train.py $s; done; for s in $(seq 3); do python train.py x$s; done", "train.py 1 | train.py 2 | train.py x*"},
	{"M=$1; case $M in s) O=1;; l) O=2;; *) exit 1;; esac; python train.py $M $O", "train.py s 1 | train.py l 2"},
	{"if [ \"$M\" = a ]; then X=1; else X=2; fi; if [[ $X == 1 ]]; then python train.py $M; else python train.py no; fi", "train.py a | train.py no | train.py *"},
	{"M=a; if [ $M = b ]; then X=1; python train.py $M; fi; python train.py $M ${X:-0}", "train.py b | train.py a 0"},
	{"go() { if [ $1 = a ]; then python train.py a; else python train.py b; fi; }; go a", "train.py a"},
	{"if [ -z $DATA ]; then DATA=d; fi; [ -n \"$KEY\" ] || exit 1; [ $# -lt 1 ] && exit; python train.py $DATA", "train.py d"},
	{"N=2; if [ $N -gt 1 ] && [[ ! abc =~ ^b ]]; then X=a; else X=b; fi; python train.py $X; exit; python train.py c", "train.py a"},
	{"go() { local a=$1; shift; python train.py $a \"$@\" | tee log; }; go 1 '2 3'", "train.py 1 2·3"},
	{". tools/vars.sh; bash tools/dist.sh c.py $SIZE --x; ./tools/flags.sh -v --lr 5", "torchrun:7 tools/test.py c.py --x | train.py 5"},
	{"python train.py a\nfi )\npython train.py b", "train.py a | train.py b"},

	// Launchers.
	{"torchrun --nnodes 2 --nproc-per-node=4 train.py; torchrun --nproc_per_node $N -m pkg; torchrun train.py", "torchrun:8 train.py | torchrun:0 src/pkg/__main__.py | torchrun:1 train.py"},
	{"nohup python -m torch.distributed.launch --nproc_per_node 2 --use_env train.py a", "torch.distributed.launch:2 train.py a"},
	{"accelerate launch --config_file conf/fsdp.yaml train.py; accelerate launch --config_file=conf/one.yaml train.py", "accelerate:4FSDP train.py | accelerate:1NO train.py"},
	{"uv run accelerate launch --multi_gpu --num_processes 2 train.py", "accelerate:2MULTI_GPU train.py"},
	{"deepspeed --num_gpus=8 train.py; deepspeed --include localhost:0,1 train.py", "deepspeed:8 train.py | deepspeed:2 train.py"},
	{"#SBATCH --nodes=2\n#SBATCH --ntasks-per-node=4\nsrun python train.py; srun -n 3 bash tools/flags.sh", "srun:8 train.py | srun:3 train.py 1"},
	{"time mpirun -np 4 poetry run python train.py", "mpirun:4 train.py"},
	{"srun -N2 python train.py a; srun -N 2 -n4 -J python python train.py b; srun --ntasks-per-node 3 --nod=2 python train.py c", "srun:2 train.py a | srun:4 train.py b | srun:6 train.py c"},
	{"torchrun --nproc 2 --nnode=2:4 train.py a; torchrun --master_port $P train.py b; torchrun $ARGS train.py c", "torchrun:4 train.py a | torchrun:1 train.py b | torchrun:0 train.py c"},
	{"torchrun --nproc_per_node 2 \\\n-m train a", "torchrun:2 train.py a"},
	{"torchrun --nproc-per-node 2 --no-python bash tools/flags.sh", "torchrun:2 train.py 1"},
	{"python -um train a; python -Wignore -X dev -mtrain b; python -uc train.py", "train.py a | train.py b"},
	{"export CUDA_VISIBLE_DEVICES=0,2,3; torchrun --nproc-per-node gpu train.py", "CUDA_VISIBLE_DEVICES=0,2,3 torchrun:3 train.py"},
	{"CUDA_VISIBLE_DEVICES=0,1 deepspeed train.py; deepspeed -i a:0,1@b:0 train.py", "CUDA_VISIBLE_DEVICES=0,1 deepspeed:2 train.py | deepspeed:3 train.py"},
	{"CUDA_VISIBLE_DEVICES=1 accelerate launch --mixed_precision fp16 train.py", "ACCELERATE_MIXED_PRECISION=fp16 CUDA_VISIBLE_DEVICES=1 accelerate:1 train.py"},
	{"fabric run --devices 0,1 train.py --a --strategy=ddp --num_nodes 2 b", "LT_CLI_USED=1 LT_DEVICES=0,1 LT_NUM_NODES=2 LT_STRATEGY=ddp torchrun:4 train.py --a b"},
	{"lightning run model train.py", "LT_CLI_USED=1 torchrun:1 train.py"},

	// Schedulers.
	{"sbatch -N2 --wrap 'srun python train.py'; sbatch --wrap=\"python train.py b\" -t 5", "srun:2 train.py | train.py b"},
	{"sbatch tools/job.sbatch; sbatch -N 3 --export=ALL,M=x tools/job.sbatch", "torchrun:8 train.py * | M=x torchrun:12 train.py x"},
	{"sbatch <<EOF\n#SBATCH -n 5\nA=1\nsrun python train.py \\$A \\\n  ${B:-b}\nEOF", "srun:5 train.py 1 b"},
	{"A=1; cat <<'EOF' | sbatch\npython train.py ${A:-unset}\nEOF\nbsub < tools/flags.sh", "train.py unset | train.py 1"},
	{"J=$(mktemp)/j; cat > $J <<-EOF\n\tA=\\$1\n\tEOF\necho 'python train.py $A' >> $J; sbatch $J x", "train.py x"},
	{"cat <<EOF\npython train.py usage\nEOF", ""},

	// Other shells and machines.
	{"bash -lc 'python train.py a'; sh -e -o pipefail -c 'python train.py \"$@\"' _ b; bash -s c <<< 'python train.py $1'", "train.py a | train.py b | train.py c"},
	{"ssh node 'cd tools; python test.py'; tmux new -d -s x \"python train.py a\"; ssh node python train.py b", "in:tools tools/test.py | train.py a | train.py b"},
	{"export A=1 B=2; docker run --rm -it --gpus all -e A -e C=3 --name python -v $PWD:/w -w /w/tools python:3 python test.py --c=/w/conf/one.yaml", "in:tools A=1 C=3 tools/test.py --c=../conf/one.yaml"},
	{"docker run --entrypoint torchrun image --nproc 2 /app/train.py; docker exec -d box bash -lc 'python train.py a'; docker build -f train.py .", "torchrun:2 train.py | train.py a"},
}

const batchScript = "#SBATCH -N2 # two\n#SBATCH --gres=gpu:a100:4\nsrun torchrun --nnodes $SLURM_NNODES --nproc-per-node $SLURM_GPUS_ON_NODE train.py $M"

func TestLaunchesInScripts(t *testing.T) {
	for _, c := range scriptCases {
		project := maps.Clone(launchProject)
		project["scripts/go.sh"], project["tools/job.sbatch"] = c[0], batchScript
		expect(t, c[0], showLaunches(LaunchesIn(source.InMemory(project), "scripts/go.sh")), c[1])
	}
}

const readme = "See `train.py`, `train.py --x` and python train.py prose.\n\n" +
	"```bash\nexport GPUS=2\n```\n" +
	"```python\npython train.py code\n```\n" +
	"1. Then:\n   ```console\n   $ python train.py --data <your data>/x \\\n       --size {s,l}\n   It's done (at last)\n   ```\n" +
	"Or:\n\n    sh tools/dist.sh c.py $GPUS --fast\nOr `python train.py inline`."

func TestLaunchesInMarkdown(t *testing.T) {
	launches := LaunchesIn(projectWith("README.md", readme), "README.md")
	expect(t, "launches", showLaunches(launches), "GPUS=2 train.py --data */x --size * | GPUS=2 torchrun:2 tools/test.py c.py --fast | GPUS=2 train.py inline")
	if len(launches) == 3 {
		expect(t, "partial", fmt.Sprint(launches[0].Args[0].Partial, launches[0].Args[1].Partial), "false true")
		expect(t, "option", where(launches[0].Args[2].At), "README.md:12 --size")
		expect(t, "command", where(launches[1].At), "tools/dist.sh:2 "+strings.Split(launchProject["tools/dist.sh"], "\n")[1])
		expect(t, "argument", where(launches[1].Args[1].At), "README.md:17 --fast")
	}
}

func TestMarkdownStructure(t *testing.T) {
	for markdown, want := range map[string]string{
		"> ```sh\n> python train.py \\\n>   --a\n> ```":                                "train.py --a",
		"<details><summary>How</summary>\n```bash\npython train.py a\n```\n</details>": "train.py a",
		"- Step\n\n    python train.py is prose here\n\n      python train.py b":       "train.py b",
		"````md\n```\npython train.py quoted\n```\n````\n~~~\npython train.py c\n~~~":  "train.py c",
		"Run ``python train.py\n--d`` now.":                                            "train.py --d",
		"```\ncat <<EOF > j.sh\npython train.py e\nEOF\nsbatch j.sh\n```":              "train.py e",
		strings.Repeat(">", 500_000) + " `python train.py`":                            "",
	} {
		expect(t, markdown[:min(len(markdown), 99)], showLaunches(LaunchesIn(projectWith("README.md", markdown), "README.md")), want)
	}
}

func TestOptionsKeepTheLineThatSetsThem(t *testing.T) {
	launches := LaunchesIn(projectWith("go.sh", "O='--a 1'\nO=\"$O --b\"\npython train.py $O \\\n --c=$X"), "go.sh")
	var places []string
	for _, arg := range launches[0].Args {
		places = append(places, where(arg.At))
	}
	expect(t, "places", strings.Join(places, ", "), "go.sh:1 --a, go.sh:1 1, go.sh:2 --b, go.sh:4 --c=$X")
}

func TestLaunchesOfAProject(t *testing.T) {
	project := projectWith("README.md", "```\npython train.py 1\npython train.py 2\n```")
	var all launchSet
	for _, name := range project.Paths() {
		for _, launch := range LaunchesIn(project, name) {
			all.add(launch)
		}
	}
	got := showLaunches(all.launches)
	expect(t, "launches", got, "train.py 1 | train.py 2 | torchrun:0 tools/test.py *")
}

func TestHostileScriptsEnd(t *testing.T) {
	for _, text := range []string{
		"bash go.sh; bash go.sh",
		"f() { f; f; }; f",
		"while true; do while true; do while true; do while true; do :; done; done; done; done",
		doubling("a0=x", "a%[1]d=$a%[2]d$a%[2]d"),
		doubling("a0=(x)", "a%[1]d=(${a%[2]d[@]} ${a%[2]d[@]})"),
		doubling("", "if test -f %[1]d; then a%[2]d=1; fi"),
		"A='eval $A; eval $A'; eval $A",
		strings.Repeat("$(", 50_000),
		strings.Repeat("if ", 50_000),
		strings.Repeat("[ a ] && ", 20_000) + "b",
	} {
		launches := LaunchesIn(projectWith("go.sh", "python train.py\n"+text), "go.sh")
		if len(launches) > 1 || len(launches) == 0 && !nestsTooDeeply(text) {
			t.Errorf("%.40q has %d launches", text, len(launches))
		}
	}
}

func TestFindFiles(t *testing.T) {
	for pattern, want := range map[string]string{
		"../conf/one.yaml": "[conf/one.yaml]", "conf/*.yaml": "[conf/fsdp.yaml conf/one.yaml]", "test.py": "[tools/test.py]", "absent": "[]",
	} {
		expect(t, pattern, fmt.Sprint(FindFiles(source.InMemory(launchProject), "tools", pattern)), want)
	}
}
