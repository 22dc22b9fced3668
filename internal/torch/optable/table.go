package optable

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
)

// table has one line for each form, sorted by name, below a header of comments.
//
//go:embed table.txt
var table string

// byName holds, for each name, a function that parses its lines once.
var byName = sync.OnceValue(func() map[string]func() []*Op {
	lines := map[string][]string{}
	for line := range strings.Lines(table) {
		if line[0] != '#' {
			lines[nameOf(line)] = append(lines[nameOf(line)], line)
		}
	}
	byName := make(map[string]func() []*Op, len(lines))
	for name, own := range lines {
		byName[name] = sync.OnceValue(func() []*Op { return parseForms(own) })
	}
	return byName
})

// Lookup returns the forms of an operation, or nil if the table lacks it. The first form whose When holds applies.
// Callers share the result and must not change it.
func Lookup(name string) []*Op {
	if forms := byName()[name]; forms != nil {
		return forms()
	}
	return nil
}

func parseForms(lines []string) (forms []*Op) {
	for _, line := range lines {
		op, err := parseOp(strings.TrimSpace(line))
		if err == nil {
			op.Typing, err = parseTyping(op, formKey(line))
		}
		if err != nil {
			panic(fmt.Sprintf("optable: %s: %v", nameOf(line), err)) // the tests parse every line
		}
		forms = append(forms, op)
	}
	return forms
}

func nameOf(line string) string {
	name, _, _ := strings.Cut(line, " ")
	return name
}
