package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/check/checktest"
	"gradvet/internal/engine/enginetest"
)

func movedProject(t *testing.T) files {
	t.Helper()
	project := files(enginetest.Files(checktest.Read(t, "testdata", "moved.txtar")))
	delete(project, "main.py")
	return project
}

func TestFindingsStandAtTheLineToChange(t *testing.T) {
	project := movedProject(t)
	enter(t, project)
	var got, want []string
	for path, text := range project {
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, "# now") {
				want = append(want, fmt.Sprint(path, ":", i+1))
			}
		}
	}
	for _, found := range findingsOf(t) {
		got = append(got, fmt.Sprint(found.Path, ":", found.Line))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReleasedBaselineMatchesMovedFindings(t *testing.T) {
	project := movedProject(t)
	enter(t, project)
	analysed(t, "check --baseline released.json").expect(t, 0, "", "8 in the baseline")
	checktest.WriteIn(t, ".", files{"gan.py": strings.Replace(project["gan.py"], "critic_loss.backward()", "critic_loss.mean().backward()", 1)})
	analysed(t, "check --baseline released.json").expect(t, 1, "gan.py", "7 in the baseline")
}

func TestACommentWorksAtEitherPlace(t *testing.T) {
	rules := map[string]string{
		"meter.py": "graph-retained", "logged.py": "graph-retained", "style.py": "stale-graph", "early.py": "step-before-backward",
		"gan.py": "backward-twice", "helper.py": "backward-twice", "branches.py": "backward-twice",
	}
	for _, mark := range []string{"now", "then"} {
		t.Run(mark, func(t *testing.T) {
			project := movedProject(t)
			for path, rule := range rules {
				project[path] = regexp.MustCompile("# "+mark).ReplaceAllString(project[path], "# gradvet: ignore["+rule+"]")
			}
			enter(t, project)
			if left := findingsOf(t); len(left) > 0 {
				t.Errorf("got %v", left)
			}
		})
	}
}
