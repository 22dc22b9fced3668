package report_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"gradvet/internal/check"
	"gradvet/internal/finding"
	"gradvet/internal/report"
)

// officialSchema is the OASIS schema that go-sarif embeds. Its own Validate would not see unknown properties.
func officialSchema(t *testing.T) *gojsonschema.Schema {
	t.Helper()
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	code, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	schema, err := gojsonschema.NewSchema(gojsonschema.NewStringLoader(strings.Split(string(code), "`")[1]))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSARIFFollowsTheSchema(t *testing.T) {
	schema := officialSchema(t)
	faults := func(document string) []gojsonschema.ResultError {
		result, err := schema.Validate(gojsonschema.NewStringLoader(document))
		if err != nil {
			t.Fatal(err)
		}
		return result.Errors()
	}
	for _, r := range []*report.Report{sample(t), awkwardReport(t), reportOf(&check.Result{Failures: []error{errors.New("broken")}})} {
		if found := faults(render(t, "sarif", r)); len(found) > 0 {
			t.Error(found)
		}
	}
	if len(faults(strings.Replace(render(t, "sarif", sample(t)), "codeFlows", "codeFlow", 1))) == 0 {
		t.Error("the schema accepts a misspelt property")
	}
}

func TestEditsHaveTheLineEndsOfTheirFile(t *testing.T) {
	at := span(read(t, "a.py", "first()\r\nsecond()\r\n"), "second")
	found := finding.Finding{Rule: "stale-graph", At: at, Fixes: []finding.Fix{{Edits: []finding.Edit{{At: at, Text: "clear()\nsecond"}}}}}
	for _, format := range []string{"sarif", "json"} {
		if got := render(t, format, reportOf(&check.Result{Findings: []check.Finding{{Finding: found}}})); !strings.Contains(got, `"clear()\r\nsecond"`) {
			t.Errorf("%s gave %s", format, got)
		}
	}
}
