package settings

import (
	"strings"
	"testing"

	"gradvet/internal/python/syntax"
	"gradvet/internal/source"
)

func launchesOfDriver(t *testing.T, code string) []Launch {
	t.Helper()
	project := projectWith("tools/sweep.py", code)
	file, _ := project.Read("tools/sweep.py")
	module, err := syntax.ParseLazily(file)
	if err != nil {
		t.Fatal(err)
	}
	return LaunchesBy(project, file, CommandsOf(project, module), nil)
}

func TestLaunchesInPython(t *testing.T) {
	for _, c := range [][2]string{
		{`line = "python train.py --a"` + "\nos.system(line + ' ' + str(2))", "train.py --a 2"},
		{`for s in (1, "x"): os.system(f"python train.py {s} --out {args.out}/{s:>2}")`, "train.py 1 --out */* | train.py x --out */*"},
		{`os.system("python train.py %s %.2f" % ("a", 1)); os.system("python train.py {} {k}".format(0.5, k=None))`, "train.py a * | train.py 0.5 None"},
		{"import subprocess as sp\nsp.run([sys.executable, '-m', 'pkg', 'a b', *rest], check=True)", "src/pkg/__main__.py a·b *"},
		{"from subprocess import Popen\nc = 'torchrun --nproc 2 train.py'.split()\nif fast: c += ['--a']\nc.append('b')\nPopen(c)", "torchrun:2 train.py b | torchrun:2 train.py --a b"},
		{"def go(c, twice=False):\n  subprocess.call(c + (' --t' if twice else ''), shell=True)\nif __name__ == '__main__':\n  go('python train.py', twice=True)", "train.py --t"},
		{"BASE = 'python train.py'\nclass Sweep:\n  def go(self, n=3): os.system(' '.join([BASE, str(n), self.x]))", "train.py 3 *"},
		{"from pathlib import Path\nos.environ['A'] = '1'\nsubprocess.run(['python', Path(__file__).parent / 'test.py'], cwd='conf')", "in:conf A=1 tools/test.py"},
		{"subprocess.run(['bash', 'tools/flags.sh', '--lr', '4'])", "train.py 4"},
		{"print('python train.py'); runner.run('python train.py'); os.system('cp train.py x'); os.system(f'python {script}')", ""},
		{"def f(c): f(c + c); f(c + c)\nf('a')\nx = ['a']\nfor i in 'ab'.split() * 9: pass\n" + strings.Repeat("x = [x, x]\n", 99) + "os.system(x)", ""},
	} {
		expect(t, c[0], showLaunches(launchesOfDriver(t, c[0])), c[1])
	}
}

func TestLaunchesThroughAHelper(t *testing.T) {
	const helper = `import subprocess as sp
PREFIX = "python "
def start(command, flag="--a"): sp.run(PREFIX + command + " " + flag, shell=True)
def show(command): print(command)
if __name__ == "__main__": start("train.py", "--own")
`
	for _, c := range [][2]string{
		{"from tools.shell import start\nstart('train.py')", "train.py --a"},
		{"import shell\nshell.start('train.py', flag='--b')", "train.py --b"},
		{"from .shell import start as go\ndef main(): go('train.py')\nmain()", "train.py --a"},
		{"from . import shell\nshell.show('python train.py')\nshell.start('train.py')", "train.py --a"},
		{"from elsewhere import start\nstart('train.py')", ""},
	} {
		project := source.InMemory(files{"train.py": "", "tools/shell.py": helper, "tools/sweep.py": c[0]})
		launches, err := Job{Command: "python tools/sweep.py", Dir: "/p", Root: "/p", Read: project.Read}.Launches(project, nil)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, c[0], showLaunches(launches[1:]), c[1])
	}
}

func TestJobFollowsOnlyWhatItsDriverSurelyRuns(t *testing.T) {
	project := projectWith("tools/sweep.py", `import os
def unused(): os.system("python train.py unused")
def main():
    os.system("python train.py sure")
    if os.path.exists("x"):
        os.system("python train.py perhaps")
if __name__ == "__main__":
    main()
`)
	launches, err := Job{Command: "python tools/sweep.py", Dir: "/p", Root: "/p", Read: project.Read}.Launches(project, nil)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "launches", showLaunches(launches), "tools/sweep.py | train.py sure")
}

func TestThePluralOfSubprocessStartsNothing(t *testing.T) {
	const flag = "parser.add_argument('--workers', help='Number of subprocesses')\n"
	if StartsProcesses(flag) || !StartsProcesses(flag+"import subprocess\n") {
		t.Error("only the file that names the module can start a process")
	}
}
