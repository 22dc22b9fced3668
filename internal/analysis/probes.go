package analysis

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/source"
)

// Probe is something that a fix needs to be true of a value. The trial of the fix wraps the value in a call that checks it.
type Probe string

// The probes. internal/torch answers them.
const (
	// IsTensor needs a tensor on every path.
	IsTensor Probe = "tensor"
	// MayBeTensor refuses only what is known to be something else. It suits code that already treats the value as a tensor.
	MayBeTensor Probe = "unrefuted"
	// IsWrapper needs a parallel wrapper on every path.
	IsWrapper Probe = "wrapper"
	// IsAbandoned needs a tensor whose memory nothing reads after the expression around it.
	IsAbandoned Probe = "abandoned"
	// AbandonsInput needs the same of each input of a layer. The value is the call of its constructor.
	AbandonsInput Probe = "abandoning"
	// IsDifferentiated needs a tensor that a later backward runs through.
	IsDifferentiated Probe = "differentiated"

	means Probe = "means"
)

// Of wraps the text of an expression.
func (p Probe) Of(expression string) string { return p.opening() + expression + ")" }

// Around gives the two edits that wrap an expression of a file. They change only the trial's code.
func (p Probe) Around(file *source.File, e syntax.Expr) []finding.Edit {
	return append(inTrial(file, e.Extent().Start, p.opening()), inTrial(file, e.Extent().End, ")")...)
}

func (p Probe) opening() string {
	if p == MayBeTensor {
		return `(lambda v: ` + IsTensor.Of("v") + ` if __import__("_host").is_known(v) else v)(`
	}
	return `__import__("_probe").` + string(p) + "("
}

// WithoutGraphs is a statement for a trial, which fails it if one of the expressions is known to have a graph.
func WithoutGraphs(expressions []string) string {
	return `__import__("_torch").holds_graph([(` + strings.Join(expressions, "), (") + `)]) and ` + IsTensor.Of("None")
}

// inTrial is an edit that adds text to the trial's code alone.
func inTrial(file *source.File, offset int32, text string) []finding.Edit {
	edit := Insert(file, offset, "")
	edit.Probed = text
	return []finding.Edit{edit}
}

// Probed makes the trial use another line in the place of one that the edits add.
func Probed(edits []finding.Edit, line, probed string) []finding.Edit {
	for i, edit := range edits {
		edits[i].Probed = strings.Replace(edit.Text, line, probed, 1)
	}
	return edits
}

// InsertUsing adds text in which %s stands for a library's dotted name, as the file's imports spell it.
// It returns nothing if they do not. The trial checks that the spelling still means that at the place.
func (p *Pass) InsertUsing(file *source.File, offset int32, text, dotted string) []finding.Edit {
	spelled := ""
	for _, statement := range p.bodies.topLevel(file) {
		imported, ok := statement.(*syntax.Import)
		if !ok || imported.Target == nil || imported.Level > 0 {
			continue
		}
		bound := imported.Target.ID
		if imported.Member != "" || imported.Aliased {
			bound = strings.TrimSuffix(imported.Module+"."+imported.Member, ".")
		}
		if strings.HasPrefix(dotted+".", bound+".") {
			if name := imported.Target.ID + dotted[len(bound):]; spelled == "" || len(name) < len(spelled) {
				spelled = name
			}
		}
	}
	if spelled == "" {
		return nil
	}
	edit := Insert(file, offset, strings.Replace(text, "%s", spelled, 1))
	edit.Probed = strings.Replace(text, "%s", means.Of(spelled+`, "`+dotted+`"`), 1)
	return []finding.Edit{edit}
}

// WrapIn passes an expression to a library's function, which is spelt as by InsertUsing.
func (p *Pass) WrapIn(file *source.File, e syntax.Expr, dotted string) []finding.Edit {
	opening := p.InsertUsing(file, e.Extent().Start, "%s(", dotted)
	if opening == nil {
		return nil
	}
	return append(opening, Insert(file, e.Extent().End, ")"))
}

// probesHold reports whether a run gave every answer that the fixes need.
func probesHold(log *event.Log) bool {
	met := map[syntax.Node]bool{}
	for probe := range event.Of[event.Probe](log) {
		if !probe.Holds && !probe.Once {
			return false
		}
		met[probe.Site.Node] = met[probe.Site.Node] || probe.Holds
	}
	for _, holds := range met {
		if !holds {
			return false
		}
	}
	code := bodies{}
	for redirected := range event.Of[event.Redirected](log) {
		if slices.ContainsFunc(redirected.Holders, func(holder event.Holder) bool { return code.mayRead(holder, redirected.Site) }) {
			return false
		}
	}
	return true
}

// mayRead reports whether a holder may be read after a write, in a way that the run does not show: by print or assert,
// or by code that it did not reach.
func (b bodies) mayRead(holder event.Holder, write *site.Site) bool {
	name := summary.LastName(holder.Holder)
	if !holder.IsVariable {
		return !assigns(write.Stmt, name)
	}
	for at := write; at != nil; at = at.Caller {
		if at.Function == holder.At.Function && at.File == holder.At.File && !assigns(at.Stmt, name) && b.readsLater(at, name) {
			return true
		}
	}
	return false
}

func assigns(statement syntax.Stmt, name string) bool {
	assignment, ok := statement.(*syntax.Assign)
	return ok && name != "" && slices.ContainsFunc(assignment.Targets, func(target syntax.Expr) bool { return summary.LastName(target) == name })
}

// readsLater reports whether the text after a statement reads a variable's values before it assigns the variable.
func (b bodies) readsLater(at *site.Site, name string) (reads bool) {
	rebound := false
	var visit func(syntax.Node) bool
	visit = func(node syntax.Node) bool {
		if rebound || reads || node.Extent().End <= at.Stmt.Extent().End {
			return false
		}
		switch node := node.(type) {
		case *syntax.Assign:
			if assigns(node, name) {
				syntax.Inspect(node.Value, visit)
				rebound = true
				return false
			}
		case *syntax.Attribute:
			return !event.IsMetadata(node.Name)
		case *syntax.Name:
			reads = node.ID == name
		case *syntax.FunctionDef:
			return at.Function != nil
		}
		return true
	}
	for _, statement := range b.around(at) {
		syntax.Inspect(statement, visit)
	}
	return reads
}
