package optable

import (
	_ "embed"
	"fmt"
	"sort"
	"strings"
	"sync"
)

// table has one line for each form, sorted by name, below a header of comments.
//
//go:embed table.txt
var table string

// parsed maps a name to its []*Op.
var parsed sync.Map

// Lookup returns the forms of an operation, or nil if the table lacks it. The first form whose When holds applies.
// Callers share the result and must not change it.
func Lookup(name string) []*Op {
	if forms, ok := parsed.Load(name); ok {
		return forms.([]*Op)
	}
	var forms []*Op
	for line := range strings.Lines(linesFrom(name)) {
		if nameOf(line) != name {
			break
		}
		op, err := parseOp(strings.TrimSpace(line))
		if err != nil {
			panic(fmt.Sprintf("optable: %s: %v", name, err)) // the tests parse every line
		}
		forms = append(forms, op)
	}
	if forms == nil {
		return nil
	}
	shared, _ := parsed.LoadOrStore(name, forms)
	return shared.([]*Op)
}

// linesFrom returns the table from the first form whose name is not below the given one.
func linesFrom(name string) string {
	return table[sort.Search(len(table), func(offset int) bool {
		line := table[strings.LastIndexByte(table[:offset], '\n')+1:]
		return line[0] != '#' && nameOf(line) >= name
	}):]
}

func nameOf(line string) string {
	name, _, _ := strings.Cut(line, " ")
	return name
}
