package lsp_test

import (
	"fmt"
	"testing"
)

const markdownReader = `{"textDocument": {"hover": {"contentFormat": ["markdown"]}}}`

func TestHover(t *testing.T) {
	c := launchToy(t, nil, capable(markdownReader))
	c.open("(my)_[file].py", staleAndSpent)
	shown := c.hover("(my)_[file].py", 1, 6)
	equal(t, "range", shown.Range, between(1, 6, 1, 7))
	equal(t, "kind", shown.Contents.Kind, "markdown")
	equal(t, "finding", shown.Contents.Value, fmt.Sprintf("**When:** steps_per_epoch > 1\n\n**Help:** Keep it fresh.\n\n**toy**: `x` is stale\n\n"+
		`**Raises:** RuntimeError: spent

1. [(my)\_\[file\].py:1](%[1]s/%%28my%%29_%%5Bfile%%5D.py#L1): made here
2. [(my)\_\[file\].py:2](%[1]s/%%28my%%29_%%5Bfile%%5D.py#L2): spent here

---

### toy

`, c.uri("."))+"```python\n# The page of the rule.\n```\n#### Fix\n")

	equal(t, "tensor", c.hover("(my)_[file].py", 0, 0).Contents.Value, "**Tensor** `x`\n\n- Carries a graph.")
	equal(t, "unknown value", c.hover("(my)_[file].py", 0, 5), nil)
	equal(t, "past the end", c.hover("(my)_[file].py", 99, 99), nil)
	equal(t, "closed file", c.hover("closed.py", 0, 0), nil)
}

func TestUsersCodeStaysTextInAHover(t *testing.T) {
	for name, want := range map[string]string{
		"d['<b>']":            "`d['<b>']` is stale",
		"d['`![a](b)<img>`']": "`d['`!\\[a\\](b)\\<img>`']` is stale",
		"d['``[a](b)']":       "\\`d\\['\\`\\`\\[a\\](b)'\\]\\` is stale",
	} {
		c := launchToy(t, nil, capable(markdownReader))
		c.open("a.py", name+" = stale\nspend("+name+")")
		contains(t, c.hover("a.py", 1, 6).Contents.Value, "**toy**: "+want+"\n")
	}
}
