package lsp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/check"
)

// keystroke is what one key does to a line: the text before the cursor, and that after it.
type keystroke struct{ before, after string }

// replay gives the states of a line as it is typed. With pairs, the editor closes each bracket and quote at once.
func replay(line string, pairs bool) (states []keystroke) {
	closers := map[rune]string{'(': ")", '[': "]", '{': "}", '"': `"`, '\'': "'"}
	var state keystroke
	for _, key := range line {
		state.before += string(key)
		if rest, typedOver := strings.CutPrefix(state.after, string(key)); typedOver {
			state.after = rest
		} else if pairs {
			state.after = closers[key] + state.after
		}
		states = append(states, state)
	}
	return states
}

// verdicts lists the shown diagnostics without their places.
func (c *client) verdicts() (verdicts []string) {
	c.settle()
	for name, params := range c.shown {
		for _, shown := range params.Diagnostics {
			verdicts = append(verdicts, fmt.Sprint(name, " ", shown.Code, " ", shown.Severity, " ", shown.Message))
		}
	}
	slices.Sort(verdicts)
	return verdicts
}

func TestFindingsHoldStillWhileALineIsTyped(t *testing.T) {
	project := example(t)
	project["train.py"] = strings.Replace(project["train.py"], "\n\n\nif __name__", "\n"+
		"    model.head.weight.add_(1)  # gradvet: ignore[inplace-on-leaf]\n\n\nif __name__", 1)
	for name, above := range map[string]string{"train.py": "loss.backward()", memory: "return hidden"} {
		c := launch(t, check.New, project)
		c.initialize(nil)
		c.open(name, project[name])
		start := find(t, project[name], above).Start
		c.edit(name, span{start, start}, "\n"+strings.Repeat(" ", start.Character))
		want := c.verdicts()
		if len(want) != 1 {
			t.Fatalf("want one finding, and a suppression in use, got %q", want)
		}
		for _, line := range []string{
			"scale = 0.1 * max(len(str(3)), 2)",
			`print(f"loss {loss.item():.3f}", end="")`,
			"sizes = {'a': [1, 2][:1], 'b': -3}",
			"if len(story) % 10 == 0 and not done:",
			"for i in range(3):",
		} {
			for _, pairs := range []bool{false, true} {
				length := 0
				for _, state := range append(replay(line, pairs), keystroke{}) {
					c.edit(name, between(start.Line, start.Character, start.Line, start.Character+length), state.before+state.after)
					length = len(state.before + state.after)
					if got := c.verdicts(); !slices.Equal(got, want) {
						t.Errorf("%s, after %q:\n got %q\nwant %q", name, state.before+state.after, got, want)
					}
				}
			}
		}
	}
}
