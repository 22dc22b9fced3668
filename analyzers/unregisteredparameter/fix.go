package unregisteredparameter

import (
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/finding"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// lacking lists the methods of lists and dicts that ModuleList or ModuleDict does not have, or has with another meaning.
var lacking = map[string][]string{
	"ModuleList": {"clear", "copy", "count", "index", "remove", "reverse", "sort"},
	"ModuleDict": {"copy", "fromkeys", "get", "popitem", "setdefault"},
}

// reserved lists the public attributes of a ModuleDict. It refuses them as keys.
var reserved = strings.Fields(`T_destination add_module apply bfloat16 buffers call_super_init children clear compile cpu cuda double
	dump_patches eval extra_repr float forward get_buffer get_extra_state get_parameter get_submodule half ipu items keys load_state_dict
	modules mtia named_buffers named_children named_modules named_parameters parameters pop requires_grad_ set_extra_state set_submodule
	share_memory state_dict to to_empty train training type update values xpu zero_grad`)

func fixes(pass *analysis.Pass, hidden *event.PlainAttribute, class string) []finding.Fix {
	store := hidden.Store
	if !hidden.OnlyModules || store.Value == nil || hidden.Container == "tuple" || slices.ContainsFunc(hidden.Keys, isRefused) ||
		needsPlain(pass, store, class) {
		return nil
	}
	return analysis.Fix("Use `nn."+class+"`", false, pass.WrapIn(store.At.File, store.Value, "torch.nn."+class))
}

func isRefused(key string) bool {
	return key == "" || strings.Contains(key, ".") || key[0] == '_' || strings.HasPrefix(key, "register_") || slices.Contains(reserved, key)
}

// needsPlain reports whether the file does something with an attribute of the holder's name that only a list or a dict allows.
func needsPlain(pass *analysis.Pass, store *site.Store, class string) bool {
	isHolder := func(e syntax.Expr) bool {
		attribute, ok := e.(*syntax.Attribute)
		return ok && attribute.Name == summary.LastName(store.Holder)
	}
	return pass.FileContains(store.At.File, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Attribute:
			return isHolder(node.Object) && slices.Contains(lacking[class], node.Name)
		case *syntax.Binary:
			return isHolder(node.Left) || isHolder(node.Right)
		case *syntax.Assign:
			// A module refuses a plain container in the place of a child.
			return node.Start != store.At.Stmt.Extent().Start && slices.ContainsFunc(node.Targets, isHolder) && sameClass(node, store)
		case *syntax.Call:
			// ModuleDict.pop has no default, and ModuleList.pop needs its index.
			method := syntax.MethodOf(node)
			return method != nil && isHolder(method.Object) && method.Name == "pop" && len(node.Args) != 1
		}
		return false
	})
}

// sameClass reports whether a statement lies in the class that makes the store, or may act on its objects.
func sameClass(statement *syntax.Assign, store *site.Store) bool {
	function := store.At.Function
	if function == nil || function.Class == nil || function.Class.Start <= statement.Start && statement.End <= function.Class.End {
		return true
	}
	return slices.ContainsFunc(statement.Targets, func(target syntax.Expr) bool {
		attribute, ok := target.(*syntax.Attribute)
		if !ok {
			return false
		}
		// The first parameter of a method of another class is an object of that class.
		object, ok := attribute.Object.(*syntax.Name)
		return !ok || object.Scope != syntax.Local || object.Slot != 0
	})
}
