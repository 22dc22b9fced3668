package cli

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/check/checktest"
	"gradvet/internal/engine/enginetest"
)

// The release d578012 wrote the baselines of released.txtar, its list of flags, and the outcomes in runs.jsonl.
// They stand for users' files and scripts, so they are never written anew.
func releasedProject(t *testing.T) files {
	t.Helper()
	project := files(enginetest.Files(checktest.Read(t, "testdata", "released.txtar")))
	project[".git/HEAD"] = ""
	return project
}

func TestReleasedFlagsRemain(t *testing.T) {
	for line := range strings.Lines(releasedProject(t)["flags.txt"]) {
		words := strings.Fields(line)
		help := strings.Fields(analysed(t, words[0]+" --help").stdout)
		for _, flag := range words[1:] {
			if !slices.Contains(help, flag) {
				t.Errorf("%s has no %s", words[0], flag)
			}
		}
	}
}

func TestReleasedCommandsKeepTheirOutcome(t *testing.T) {
	project := releasedProject(t)
	enter(t, project)
	for line := range strings.Lines(project["runs.jsonl"]) {
		var released struct {
			Command string
			Status  int
			Output  any
		}
		if err := json.Unmarshal([]byte(line), &released); err != nil {
			t.Fatal(err)
		}
		var stdout, stderr strings.Builder
		if status := Main(t.Context(), strings.Fields(released.Command), strings.NewReader(""), &stdout, &stderr); status != released.Status {
			t.Errorf("%s: status %d, was %d\n%s%s", released.Command, status, released.Status, &stdout, &stderr)
		} else if released.Output != nil {
			var output any
			if err := json.Unmarshal([]byte(stdout.String()), &output); err != nil {
				t.Fatal(err)
			}
			for _, loss := range lossesOf("", released.Output, output) {
				t.Errorf("%s: %s", released.Command, loss)
			}
		}
	}
}

// lossesOf lists what a reader of the released JSON would miss. Fields may be added; wording, places and traces may improve;
// and a fix that no trial confirms may be withdrawn.
func lossesOf(field string, released, now any) (losses []string) {
	if reflect.TypeOf(released) != reflect.TypeOf(now) {
		return []string{fmt.Sprintf("%s is %v, was %v", field, now, released)}
	}
	switch released := released.(type) {
	case map[string]any:
		for key, value := range released {
			losses = append(losses, lossesOf(field+"."+key, value, now.(map[string]any)[key])...)
		}
	case []any:
		items := now.([]any)
		if field == ".findings" && len(items) != len(released) || field != ".findings.fixes" && len(items) == 0 && len(released) > 0 {
			return []string{fmt.Sprintf("%s is %v, was %v", field, items, released)}
		}
		for i := range min(len(items), len(released)) {
			losses = append(losses, lossesOf(field, released[i], items[i])...)
		}
	default:
		if slices.Contains([]string{".version", ".findings.rule", ".findings.path", ".findings.severity"}, field) && now != released {
			return []string{fmt.Sprintf("%s is %v, was %v", field, now, released)}
		}
	}
	return losses
}
