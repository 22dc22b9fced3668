package syntax

import (
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// longAssignment is the length from which parsing costs more than putting it off.
	longAssignment = 400
	// dataAssignment is the length from which a value is taken for data, and is never parsed.
	dataAssignment = 64 << 10
)

// Deferred is a long assignment to one name at a module's top level: most often a table that no run reads.
type Deferred struct {
	Range
	Target *Name

	text   string
	parse  sync.Once
	code   Code
	damage atomic.Pointer[[]Damage]
}

// Code returns the assignment, which is parsed on first use. Its slots are the module's.
func (d *Deferred) Code() *Code {
	d.parse.Do(func() {
		d.code.Body = []Stmt{&Assign{Range: d.Range, Targets: []Expr{d.Target}, Value: &BadExpr{d.Range}}}
		if d.End-d.Start > dataAssignment {
			return
		}
		l := &lowerer{text: d.text}
		l.enterFrame(moduleScope)
		body, err := l.lowerLines([]line{{Range: d.Range}})
		if err != nil || len(l.damage) > 0 {
			d.damage.Store(l.lossOf(d.Range, err))
			return
		}
		d.code = l.leaveFrame(body)
		l.resolveNames()
	})
	return &d.code
}

// isDeferrable reports whether a line is long, and binds one name to a call or a display.
func isDeferrable(line string) bool {
	name := wordAt(line, 0)
	if len(line) < longAssignment || name == "" || isDigit(name[0]) || isKeyword(name) {
		return false
	}
	target, value, _ := strings.Cut(line[len(name):], "=")
	if target = strings.TrimSpace(target); target != "" && (target[0] != ':' || strings.ContainsAny(target, "(#'\"")) {
		return false
	}
	opening := strings.IndexAny(value, "([{=")
	return opening >= 0 && value[opening] != '=' && !strings.Contains(value, ":=") && (len(line) > dataAssignment || !strings.Contains(value, ";"))
}

func (l *lowerer) deferred(c *clause) Stmt {
	name := wordAt(l.text, int(c.Start))
	d := &Deferred{Range: c.Range, Target: l.bind(Range{c.Start, c.Start + int32(len(name))}, name), text: l.text}
	l.module.deferred = append(l.module.deferred, d)
	return d
}
