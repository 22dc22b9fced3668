package cli

import (
	"testing"

	"gradvet/internal/check/checktest"
)

func TestSpeculativeFindingsAreShownOnRequest(t *testing.T) {
	enter(t, files{"a.py": "hunch()\nbackward()\n", "b.py": "backward()\n"})
	dictated(t, "", "check").expect(t, 0, "", "1 shown only with --speculative. Followed 1 of 2")
	dictated(t, "", "check --coverage").expect(t, 0, "", "a.py:2:1: partial: a.py:1:1: a possible fault at `hunch()` is shown only with --speculative")
	dictated(t, "", "check --speculative").expect(t, 1, "it may be so", "Followed 2 of 2")
	dictated(t, "", "check --speculative --output-format json").expect(t, 1, `"speculative": true`, "1 warning")

	checktest.WriteIn(t, ".", files{"gradvet.toml": "speculative = true"})
	dictated(t, "", "check").expect(t, 1, "it may be so", "1 warning")
	dictated(t, "", "check --speculative=false").expect(t, 0, "", "No findings")
	checktest.WriteIn(t, ".", files{"gradvet.toml": `speculative = "yes"`})
	dictated(t, "", "check").expect(t, 2, "", "`speculative` must be true or false")
}

func TestCommentOnASpeculativeFindingIsUsed(t *testing.T) {
	enter(t, files{"a.py": "hunch()  # gradvet: ignore[drift]\n"})
	dictated(t, "", "check").expect(t, 0, "", "No findings in 1 file.")
}

func TestBaselineKeepsSpeculativeEntries(t *testing.T) {
	enter(t, files{"a.py": "hunch()\n"})
	dictated(t, "", "check -q --speculative --write-baseline known.json").expect(t, 0, "", "")
	checktest.WriteIn(t, ".", files{"b.py": "hunch()\n"})
	dictated(t, "", "check -q --write-baseline known.json").expect(t, 0, "", "")
	dictated(t, "", "check --speculative --baseline known.json").expect(t, 1, "b.py", "1 warning in 2 files; 1 in the baseline")
}
