package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"gradvet/internal/check/checktest"
)

const crashLog = "RuntimeError: Trying to backward through the graph a second time\n"

func TestExplainCommandLines(t *testing.T) {
	project := exampleProject(t)
	project["crash.log"], project["other.log"] = crashLog, "KeyError: 'lr'"
	project["leaf.log"], project["bad.toml"] = "a leaf Variable that requires grad is being used in an in-place operation", "selekt = []"
	enter(t, project)
	for line, want := range map[string]outcome{
		"explain crash.log": {1, "error[stale-graph]", ""},
		"explain crash.log model --isolated --torch-version 2.4": {1, "error[stale-graph]", ""},
		"explain crash.log --output-format concise":              {1, "model/memory.py:15:9: error[stale-graph]", "The log says"},
		"explain leaf.log":                        {0, "No cause", ""},
		"explain other.log":                       {0, "no error that gradvet knows", ""},
		"explain other.log --output-format json":  {0, `"findings": []`, ""},
		"explain":                                 {2, "", "name a log"},
		"explain crash.log . model":               {2, "", "at most one path"},
		"explain none.log":                        {2, "", "cannot read the log"},
		"explain model":                           {2, "", "cannot read the log"},
		"explain other.log none":                  {2, "", "none: no such file"},
		"explain crash.log --output-format sarif": {2, "", "unknown output format"},
		"explain crash.log --torch-version new":   {2, "", "--help"},
		"explain crash.log --config bad.toml":     {2, "", "unknown key"},
	} {
		t.Run(line, func(t *testing.T) { analysed(t, line).expect(t, want.status, want.stdout, want.stderr) })
	}
}

func TestExplainAnswersEditorsDespiteABaseline(t *testing.T) {
	project := exampleProject(t)
	project["gradvet.toml"] = `baseline = "accepted.json"`
	enter(t, project)
	analysed(t, "check --write-baseline accepted.json").expect(t, 0, "", "wrote")
	analysed(t, "check").expect(t, 0, "", "1 in the baseline")

	var stdout, stderr strings.Builder
	status := Main(t.Context(), strings.Fields("explain --output-format json - ."), strings.NewReader(crashLog), &stdout, &stderr)
	var answer struct {
		Findings    []jsonFinding
		Explanation string
	}
	if err := json.Unmarshal([]byte(stdout.String()), &answer); err != nil || status != statusFindings {
		t.Fatalf("status %d, %v: %s", status, err, &stderr)
	}
	if len(answer.Findings) != 1 || answer.Findings[0].Fingerprint != findingsOf(t)[0].Fingerprint || answer.Explanation == "" {
		t.Errorf("got %+v", answer)
	}
}

func TestManualNamesEveryFlagOfExplain(t *testing.T) {
	(&app{}).explainCommand().Flags().VisitAll(func(flag *pflag.Flag) {
		if !strings.Contains(checktest.Read(t, docs, "explain.md"), "`--"+flag.Name) {
			t.Errorf("docs/explain.md does not mention --%s", flag.Name)
		}
	})
}
