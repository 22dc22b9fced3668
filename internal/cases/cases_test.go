package cases

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"testing/fstest"
)

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }

func TestFolderAndArchiveLoadAlike(t *testing.T) {
	const spec, main = "rule = \"r\"\nprocs = 2\n", "a()\nb()  # expect\nc()  # expected\n"
	got, err := Load(fstest.MapFS{
		"README.md":            file(""),
		"g/a/case.toml":        file(spec),
		"g/a/bug/main.py":      file(main),
		"g/a/fixed/lib/mod.py": file("a()\n"),
		"g/b.txtar":            file(spec + "-- bug/main.py --\n" + main + "-- fixed/lib/mod.py --\na()\n"),
	})
	if err != nil {
		t.Fatal(err)
	}
	trees := []Tree{
		{Kind: Bug, Files: map[string]string{"main.py": "a()\nb()\nc()  # expected\n"}, Expect: []Line{{"main.py", 2}}},
		{Kind: Fixed, Files: map[string]string{"lib/mod.py": "a()\n"}},
	}
	want := []Case{{"g/a", Spec{Rule: "r", Procs: 2}, trees}, {"g/b", Spec{Rule: "r", Procs: 2}, trees}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestMalformedCases(t *testing.T) {
	for _, archive := range []string{
		"-- bug/main.py --\n",
		"rule = \n-- bug/main.py --\n",
		"rule = \"r\"\n",
		"rule = \"r\"\n-- bug/main.py --\n-- fix/main.py --\n",
	} {
		if _, err := Load(fstest.MapFS{"a.txtar": file(archive)}); err == nil {
			t.Errorf("%q loaded", archive)
		}
	}
}

func TestWrite(t *testing.T) {
	folder := t.TempDir()
	if err := (Tree{Files: map[string]string{"lib/mod.py": "a()\n"}}).Write(folder); err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(filepath.Join(folder, "lib", "mod.py")); string(text) != "a()\n" {
		t.Errorf("read %q, %v", text, err)
	}
}

func TestRepositoryCasesAreLabelled(t *testing.T) {
	all := All(t)
	if len(all) == 0 {
		t.Fatal("no cases")
	}
	for _, c := range all {
		if bug, ok := c.Tree(Bug); ok && (c.Error == "" || len(bug.Expect) == 0) {
			t.Errorf("%s: bug/ needs an error and an # expect mark", c.Name)
		}
	}
}
