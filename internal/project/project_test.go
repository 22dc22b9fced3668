package project_test

import (
	"slices"
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
	"gradvet/internal/project"
	"gradvet/internal/source"
)

func emptyFiles(paths string) source.Memory {
	files := map[string]string{}
	for path := range strings.FieldsSeq(paths) {
		files[path] = ""
	}
	return source.InMemory(files)
}

func TestPanicOfAWorkerReachesTheCaller(t *testing.T) {
	defer func() {
		if cause, _ := recover().(string); !strings.HasPrefix(cause, "it broke\n") {
			t.Errorf("got %q", cause)
		}
	}()
	project.Parallel(3, func(int) { panic("it broke") })
}

func TestAbsoluteImports(t *testing.T) {
	// The first of the files is the importer. An empty want means an installed library.
	for _, c := range []struct{ name, files, imported, searchPath, src, want string }{
		{name: "beside the importer", files: "a/train.py a/utils.py utils.py", imported: "utils", want: "a/utils.py"},
		{name: "in a folder above", files: "a/b/train.py utils.py c/utils.py", imported: "utils", want: "utils.py"},
		{name: "a package before a file", files: "train.py net.py net/__init__.py", imported: "net", want: "net/__init__.py"},
		{name: "a file before a folder", files: "train.py net.py net/layers.py", imported: "net", want: "net.py"},
		{name: "a folder without __init__", files: "train.py net/layers.py", imported: "net.layers", want: "net"},
		{name: "a folder that lacks the rest", files: "train.py datasets/prepare.py", imported: "datasets.arrow"},
		{name: "the src layout", files: "tools/train.py src/net/__init__.py", imported: "net", want: "src/net/__init__.py"},
		{name: "a configured root", files: "train.py a/net.py b/net.py", imported: "net", src: "b", want: "b/net.py"},
		{name: "sys.path first", files: "train.py net.py b/net.py", imported: "net", searchPath: "b", want: "b/net.py"},
		{name: "the root before a package's own", files: "p/train.py p/__init__.py p/utils.py utils.py", imported: "utils", want: "utils.py"},
		{name: "a package's own as a last resort", files: "p/train.py p/__init__.py p/utils.py", imported: "utils", want: "p/utils.py"},
		{name: "the one that has the rest", files: "a/train.py a/net/__init__.py net/__init__.py net/deep.py", imported: "net.deep", want: "net/__init__.py"},
		{name: "an unrelated folder", files: "train.py vendor/lib/net/__init__.py", imported: "net", want: "vendor/lib/net/__init__.py"},
		{name: "not from inside another package", files: "train.py p/__init__.py p/logging.py", imported: "logging"},
		{name: "not the importer itself", files: "tools/wandb.py", imported: "wandb"},
		{name: "never torch", files: "train.py torch/__init__.py", imported: "torch"},
		{name: "a library's copy where Python looks", files: "train.py timm/__init__.py", imported: "timm", want: "timm/__init__.py"},
		{name: "a library's copy elsewhere", files: "train.py vendor/timm/__init__.py", imported: "timm"},
		{name: "a folder named as a library", files: "train.py deepspeed/run.py", imported: "deepspeed"},
	} {
		index := project.Open(emptyFiles(c.files), strings.Fields(c.src), nil)
		got, found := index.Top(c.imported, strings.Fields(c.files)[0], strings.Fields(c.searchPath))
		if got != c.want || found != (c.want != "") {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestDefiners(t *testing.T) {
	index := project.Open(enginetest.Project(`
-- a.py --
class CycleGAN(Base):
    class Inner: pass
def plain(): pass
-- b.py --
@register("tiny-net")
def build_tiny(): pass
ZOO.register(
    "large", Large)
# @register("commented")
"""
class Quoted: pass
"""
`), nil, nil)
	for name, want := range map[string]string{
		"CycleGAN": "a.py", "cycle_gan": "a.py", "tiny-net": "b.py", "build_tiny": "b.py", "large": "b.py", "Inner": "", "plain": "",
		"commented": "", "Quoted": "",
	} {
		if got := strings.Join(index.Definers(name), " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestPlainLaunchStaysBesideOneWithAFurtherFlag(t *testing.T) {
	index := project.Open(enginetest.Project(`
-- train.py --
-- run.sh --
python train.py --amp --ema
python train.py --amp --ema --eval
`), nil, nil)
	var lengths []int
	for _, launch := range index.Launches("train.py") {
		lengths = append(lengths, len(launch.Args))
	}
	if !slices.Equal(lengths, []int{3, 2}) {
		t.Errorf("the launches have %v words", lengths)
	}
}

func TestLaunchesThatDifferOnlyInSizesAreOne(t *testing.T) {
	index := project.Open(enginetest.Project(`
-- train.py --
-- run.sh --
python train.py --lr 0.1 --out runs/a
python train.py --lr 0.2 --out runs/b
torchrun train.py --lr 0.1 --out runs/c
`), nil, nil)
	var launchers []string
	for _, launch := range index.Launches("train.py") {
		launchers = append(launchers, launch.Launcher)
	}
	if slices.Sort(launchers); !slices.Equal(launchers, []string{"", "torchrun"}) {
		t.Errorf("got %q", launchers)
	}
}
