package plan

import (
	"slices"
	"strings"
	"sync"

	"gradvet/internal/project"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

var forwardWord = project.NewWord("forward")

// Modules are the roots for the modules that no run has trained, and that can fail on
// their own: by writing in place, by keeping a tensor between calls, or through such a child.
func Modules(index *project.Index, reach Reach) []Root {
	overwriters := sync.OnceValue(func() []project.Word { return overwritersOf(index) })
	return perFile(index, func(file *project.File) (roots []Root) {
		if !reach.Among.Has(file) || len(modulesOf(file)) == 0 {
			return nil
		}
		children := file.Held(overwriters())
		for _, m := range modulesOf(file) {
			entries := m.entries()
			if !slices.Contains(entries, m.forward) && m.builds(children) {
				entries = append(slices.Clone(entries), m.forward)
			}
			for _, entry := range entries {
				r := Root{Kind: Module, File: file, Function: entry, Trains: true}
				// Tests and made-up callers leave most optional arguments out; a script shows which are meant.
				if !reach.Trained[entry] || !reach.TrainedByScripts[entry] && len(r.OptionalTensors()) > 0 {
					roots = append(roots, r)
				}
				if entry == m.forward && !reach.TrainedByScripts[entry] && writesInPlace(entry) {
					if r.State = m.state(); r.State.Parameter != "" {
						roots = append(roots, r)
					}
				}
			}
		}
		return roots
	})
}

// overwritersOf names the modules that write to their input. Whether that does harm depends on their parent.
func overwritersOf(index *project.Index) []project.Word {
	names := perFile(index, func(file *project.File) []string {
		return project.Memo(file, "overwriters", func(file *project.File) (names []string) {
			for _, m := range modulesOf(file) {
				if m.overwritesInput() {
					names = append(names, m.forward.Class.Target.ID)
				}
			}
			return names
		})
	})
	return project.Words(slices.Compact(slices.Sorted(slices.Values(names)))...)
}

var inPlaceWord = project.NewWord("inplace")

func (m *module) overwritesInput() bool {
	var layers []string
	if m.constructor != nil && m.file.MayNameIn(m.constructor.BodyRange, inPlaceWord) {
		layers = m.layersWhere(isInPlaceCall)
	}
	return len(m.overwrittenParameters(layers)) > 0
}

// builds reports whether the constructor calls one of some classes.
func (m *module) builds(classes []project.Word) bool {
	return m.constructor != nil && m.file.MayNameIn(m.constructor.BodyRange, classes...) &&
		slices.ContainsFunc(classes, func(class project.Word) bool { return summary.Of(m.constructor).Calls.Has(class.Text) })
}

// module is a class with a forward method.
type module struct {
	file    *project.File
	forward *syntax.Function
	// constructor is nil if the class has none of its own.
	constructor *syntax.Function
	methods     []*syntax.Function
}

func modulesOf(file *project.File) []*module {
	if !file.MayName(forwardWord) {
		return nil
	}
	return project.Memo(file, "modules", func(file *project.File) (modules []*module) {
		methods := map[*syntax.ClassDef][]*syntax.Function{}
		for _, function := range file.Functions() {
			methods[function.Class] = append(methods[function.Class], function)
		}
		for _, function := range file.Functions() {
			if function.Name == "forward" && function.Class != nil && len(function.Params) > 0 && !isAutogradMethod(function) {
				m := &module{file: file, forward: function, methods: methods[function.Class]}
				if i := slices.IndexFunc(m.methods, func(method *syntax.Function) bool { return method.Name == "__init__" }); i >= 0 {
					m.constructor = m.methods[i]
				}
				modules = append(modules, m)
			}
		}
		return modules
	})
}

// entries lists the methods through which the module is worth training on its own.
func (m *module) entries() []*syntax.Function {
	return project.Memo(m.file, m.forward, func(*project.File) (entries []*syntax.Function) {
		run := m.reachable()
		keeps := slices.ContainsFunc(run, keepsState)
		for _, method := range m.methods {
			// Users call a module's own wrappers of forward as well.
			if keeps && method.Name[0] != '_' && method != m.forward && summary.Of(method).DottedCalls.HasAny("self", "self.forward") {
				entries = append(entries, method)
			}
		}
		if keeps || slices.ContainsFunc(run, writesInPlace) || slices.ContainsFunc(m.methods, m.constructsBadly) {
			entries = append(entries, m.forward)
		}
		return entries
	})
}

// reachable lists forward and some other methods, and the functions of the file and methods of the class that they may call.
func (m *module) reachable(others ...*syntax.Function) []*syntax.Function {
	run := append([]*syntax.Function{m.forward}, others...)
	for i := 0; i < len(run); i++ {
		calls := summary.Of(run[i]).Calls
		for _, callee := range m.file.Functions() {
			if (callee.Class == nil || callee.Class == run[i].Class) && callee.Name != "__init__" && calls.Has(callee.Name) && !slices.Contains(run, callee) {
				run = append(run, callee)
			}
		}
	}
	return run
}

func inspectBody(function *syntax.Function, visit func(syntax.Node)) {
	for _, statement := range function.Code().Body {
		inspectRun(statement, visit)
	}
}

// isInPlaceName follows PyTorch's convention, as in add_.
func isInPlaceName(name string) bool {
	return strings.HasSuffix(name, "_") && !strings.HasSuffix(name, "__") && len(name) > 1
}

func writesInPlace(function *syntax.Function) bool {
	s := summary.Of(function)
	return s.WritesInPlace || slices.ContainsFunc(s.Calls, isInPlaceName)
}

// written returns what a node itself changes in place.
func written(node syntax.Node) (objects []syntax.Expr) {
	switch node := node.(type) {
	case *syntax.AugAssign:
		return []syntax.Expr{node.Target}
	case *syntax.Call:
		if method, ok := node.Callee.(*syntax.Attribute); ok && isInPlaceName(method.Name) {
			return []syntax.Expr{method.Object}
		}
	}
	return slices.DeleteFunc(assigned(node), func(target syntax.Expr) bool { return target == withoutIndex(target) })
}

// assigned returns the targets of an assignment, with tuples unpacked.
func assigned(node syntax.Node) (targets []syntax.Expr) {
	if assign, ok := node.(*syntax.Assign); ok && assign.Value != nil {
		for _, target := range assign.Targets {
			targets = append(targets, unpacked(target)...)
		}
	}
	return targets
}

func unpacked(e syntax.Expr) (items []syntax.Expr) {
	sequence, ok := e.(*syntax.Sequence)
	if !ok {
		return []syntax.Expr{e}
	}
	for _, item := range sequence.Items {
		items = append(items, unpacked(item)...)
	}
	return items
}

func withoutIndex(e syntax.Expr) syntax.Expr {
	if subscript, ok := e.(*syntax.Subscript); ok {
		return withoutIndex(subscript.Object)
	}
	return e
}

// ownAttribute returns the name of the attribute of a method's first parameter that an expression is, or indexes.
func ownAttribute(e syntax.Expr) string {
	if attribute, ok := withoutIndex(e).(*syntax.Attribute); ok {
		if object, ok := attribute.Object.(*syntax.Name); ok && object.Scope == syntax.Local && object.Slot == 0 {
			return attribute.Name
		}
	}
	return ""
}

// keepsState reports whether a method stores something in its object.
func keepsState(function *syntax.Function) (keeps bool) {
	if function.Class == nil {
		return false
	}
	inspectBody(function, func(node syntax.Node) {
		holders := assigned(node)
		if call, ok := node.(*syntax.Call); ok {
			if method, ok := call.Callee.(*syntax.Attribute); ok && method.Name == "append" {
				holders = append(holders, method.Object)
			}
		}
		keeps = keeps || slices.ContainsFunc(holders, func(holder syntax.Expr) bool { return ownAttribute(holder) != "" })
	})
	return keeps || summary.Of(function).Calls.Has("register_buffer")
}

var constructionWords = project.Words("weight", "bias", "Parameter", "Dropout", "Dropout1d", "Dropout2d", "Dropout3d")

// constructsBadly reports whether a method writes to a layer's parameter, derives an attribute
// from a parameter, or builds a dropout that works in place on another layer's output.
func (m *module) constructsBadly(method *syntax.Function) (found bool) {
	if !m.file.MayNameIn(method.BodyRange, constructionWords...) {
		return false
	}
	var parameters []string
	inspectBody(method, func(node syntax.Node) {
		found = found || isInPlaceDropout(node) || slices.ContainsFunc(written(node), func(object syntax.Expr) bool {
			attribute, ok := withoutIndex(object).(*syntax.Attribute)
			return ok && (attribute.Name == "weight" || attribute.Name == "bias")
		})
		assign, ok := node.(*syntax.Assign)
		if !ok || assign.Value == nil || method.Name != "__init__" {
			return
		}
		value := summary.OfNodes(assign.Value)
		found = found || value.AttributesRead.HasAny(parameters...)
		if name := ownAttribute(assign.Targets[0]); name != "" && value.Calls.Has("Parameter") {
			parameters = append(parameters, name)
		}
	})
	return found
}

func isInPlaceDropout(node syntax.Node) bool {
	call, ok := node.(*syntax.Call)
	return ok && strings.HasPrefix(summary.LastName(call.Callee), "Dropout") &&
		(len(call.Args) > 1 || slices.ContainsFunc(call.Args, func(arg syntax.Arg) bool { return arg.Keyword == "inplace" }))
}
