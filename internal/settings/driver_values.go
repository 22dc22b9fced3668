package settings

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// pyValue is what a driver builds its commands from: a list, or else the text that str gives, with unknownMark for each hole.
type pyValue struct {
	text   string
	items  []pyValue
	isList bool
	// isLiteral marks a number, a truth value or None.
	isLiteral bool
}

var unknownValue = pyValue{text: unknownMark}

func textOf(text string) pyValue {
	if len(text) > maxStringBytes {
		return unknownValue
	}
	return pyValue{text: text}
}

// listOf bounds the size of a list, with all that is nested in it.
func listOf(items ...pyValue) pyValue {
	list := pyValue{items: items, isList: true}
	if list.size() > maxFragments {
		return unknownValue
	}
	return list
}

func (v pyValue) size() int {
	size := 1 + len(v.text)/256
	for _, item := range v.items {
		size += item.size()
	}
	return size
}

func (v pyValue) String() string {
	if v.isList {
		return unknownMark
	}
	return v.text
}

func (v pyValue) equal(other pyValue) bool {
	return v.text == other.text && v.isList == other.isList && v.isLiteral == other.isLiteral && slices.EqualFunc(v.items, other.items, pyValue.equal)
}

func (v pyValue) item(index int) pyValue {
	if index < 0 || index >= len(v.items) {
		return unknownValue
	}
	return v.items[index]
}

// elements lets one unknown item stand for those of an unknown list.
func (v pyValue) elements() []pyValue {
	if v.isList {
		return v.items
	}
	return []pyValue{unknownValue}
}

func (v pyValue) truth() truth {
	switch {
	case v.isList && !slices.ContainsFunc(v.items, unknownValue.equal):
		return truthOf(len(v.items) > 0)
	case v.isLiteral:
		return truthOf(!slices.Contains([]string{"None", "False", "0", "0.0"}, v.text))
	case isKnown(v.String()):
		return truthOf(v.text != "")
	}
	return maybe
}

func literalOf(constant any) pyValue {
	switch constant := constant.(type) {
	case string:
		return textOf(constant)
	case nil:
		return pyValue{text: "None", isLiteral: true}
	case bool:
		return pyValue{text: map[bool]string{true: "True", false: "False"}[constant], isLiteral: true}
	case int64:
		return pyValue{text: strconv.FormatInt(constant, 10), isLiteral: true}
	case float64:
		text := strconv.FormatFloat(constant, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return pyValue{text: text, isLiteral: true}
	}
	return unknownValue
}

// dotted spells a chain of names as the imports resolve it.
func (d *driver) dotted(e syntax.Expr) string {
	first, rest, isChain := strings.Cut(summary.Dotted(e), ".")
	if full, ok := d.imported[first]; ok {
		first = full
	}
	if isChain {
		return first + "." + rest
	}
	return first
}

func (d *driver) value(e syntax.Expr, vars variables) pyValue {
	if d.steps++; d.steps > maxDriverSteps {
		return unknownValue
	}
	switch e := e.(type) {
	case *syntax.Constant:
		return literalOf(e.Value)
	case *syntax.Name:
		if value, ok := vars[e.ID]; ok {
			return value
		} else if value, ok := d.globals[e.ID]; ok && e.Scope == syntax.Global {
			return value
		}
	case *syntax.Format:
		var text strings.Builder
		for _, part := range e.Parts {
			text.WriteString(d.value(part, vars).String())
		}
		return textOf(text.String())
	case *syntax.Sequence:
		var items []pyValue
		for _, item := range e.Items {
			if starred, ok := item.(*syntax.Starred); ok {
				items = append(items, d.value(starred.Value, vars).elements()...)
			} else {
				items = append(items, d.value(item, vars))
			}
		}
		return listOf(items...)
	case *syntax.Binary:
		return operate(e.Op, d.value(e.Left, vars), d.value(e.Right, vars))
	case *syntax.Subscript:
		if index, err := strconv.Atoi(d.value(e.Index, vars).text); err == nil {
			return d.value(e.Object, vars).item(index)
		}
	case *syntax.Attribute:
		if e.Name == "parent" {
			return dirname(d.value(e.Object, vars))
		}
	case *syntax.Call:
		return d.call(e, vars)
	case *syntax.Unary, *syntax.Compare, *syntax.Conditional:
		return d.decide(e, vars)
	}
	if d.dotted(e) == "sys.executable" {
		return textOf("python")
	}
	return unknownValue
}

func (d *driver) decide(e syntax.Expr, vars variables) pyValue {
	switch e := e.(type) {
	case *syntax.Unary:
		if holds := d.value(e.Operand, vars).truth(); e.Op == "not" && holds != maybe {
			return literalOf(holds == no)
		}
	case *syntax.Compare:
		left, right := d.value(e.Operands[0], vars), d.value(e.Operands[1], vars)
		wantsSame, isEquality := map[syntax.Operator]bool{"==": true, "is": true, "!=": false, "is not": false}[e.Ops[0]]
		if isEquality && len(e.Ops) == 1 && isKnown(left.String()) && isKnown(right.String()) {
			return literalOf(left.equal(right) == wantsSame)
		}
	case *syntax.Conditional:
		if holds := d.value(e.Test, vars).truth(); holds == yes {
			return d.value(e.Then, vars)
		} else if holds == no {
			return d.value(e.Else, vars)
		}
	}
	return unknownValue
}

var (
	percentField = regexp.MustCompile(`%(\([^)]*\))?[-+ #0-9.]*[a-zA-Z%]`)
	braceField   = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}`)
)

func operate(op syntax.Operator, left, right pyValue) pyValue {
	switch {
	case left.isLiteral:
	case op == "+" && (left.isList || right.isList):
		return listOf(slices.Concat(left.elements(), right.elements())...)
	case op == "+" && !right.isLiteral:
		return textOf(left.text + right.text)
	case op == "/" && !right.isLiteral:
		return textOf(joinPath(left, right))
	case op == "%":
		if !right.isList {
			right = listOf(right)
		}
		next := -1
		return textOf(percentField.ReplaceAllStringFunc(left.String(), func(field string) string {
			if field == "%%" {
				return "%"
			} else if next++; field == "%s" || field == "%d" {
				return right.item(next).String()
			}
			return unknownMark
		}))
	}
	return unknownValue
}

// arguments are those of a call.
type arguments struct {
	positional []pyValue
	named      variables
}

func (a arguments) get(position int, name string) pyValue {
	if value, ok := a.named[name]; ok {
		return value
	}
	return pyValue{items: a.positional}.item(position)
}

func (d *driver) call(call *syntax.Call, vars variables) pyValue {
	given := arguments{named: variables{}}
	for _, arg := range call.Args {
		if value := d.value(arg.Value, vars); arg.Keyword != "" {
			given.named[arg.Keyword] = value
		} else if arg.Stars == 1 {
			given.positional = append(given.positional, value.elements()...)
		} else if arg.Stars == 0 {
			given.positional = append(given.positional, value)
		}
	}
	switch name := d.dotted(call.Callee); name {
	case "os.system", "os.popen", "subprocess.run", "subprocess.call", "subprocess.check_call", "subprocess.check_output", "subprocess.Popen":
		d.noteCommand(call, given, vars)
	case "str":
		return textOf(given.get(0, "").String())
	case "list", "tuple", "pathlib.Path", "os.path.abspath", "os.path.realpath", "textwrap.dedent":
		return given.get(0, "")
	case "os.path.join":
		return textOf(joinPath(given.positional...))
	case "os.path.dirname":
		return dirname(given.positional...)
	case "shlex.split": // A command that is no list is split as the shell does anyway.
		return given.get(0, "")
	default:
		if function := d.functions[name]; function != nil {
			return d.enter(function, bindArguments(function, given, call))
		} else if result, isHelper := d.callHelper(name, given, call); isHelper {
			return result
		} else if method, ok := call.Callee.(*syntax.Attribute); ok {
			return d.callMethod(method, given, vars)
		}
	}
	return unknownValue
}

func bindArguments(function *syntax.Function, given arguments, call *syntax.Call) variables {
	hidesSome := slices.ContainsFunc(call.Args, func(arg syntax.Arg) bool { return arg.Stars > 0 })
	for i, param := range function.Params {
		if _, isNamed := given.named[param.Name]; param.Kind == syntax.StarArgs {
			given.named[param.Name] = listOf(given.positional[min(i, len(given.positional)):]...)
		} else if i < len(given.positional) && param.Kind < syntax.KeywordOnly {
			given.named[param.Name] = given.positional[i]
		} else if hidesSome && !isNamed {
			given.named[param.Name] = unknownValue
		}
	}
	return given.named
}

func (d *driver) callMethod(method *syntax.Attribute, given arguments, vars variables) pyValue {
	object, first := d.value(method.Object, vars), given.get(0, "")
	switch method.Name {
	case "append":
		d.assign(method.Object, operate("+", object, listOf(first)), vars)
	case "extend":
		d.assign(method.Object, operate("+", object, listOf(first.elements()...)), vars)
	case "insert", "remove", "pop", "clear":
		d.assign(method.Object, unknownValue, vars)
	case "copy", "resolve", "absolute":
		return object
	case "strip":
		if len(given.positional) == 0 {
			return textOf(strings.TrimSpace(object.String()))
		}
	case "join":
		var texts []string
		for _, item := range first.elements() {
			texts = append(texts, item.String())
		}
		return textOf(strings.Join(texts, object.String()))
	case "split":
		var words []pyValue
		for word := range strings.FieldsSeq(object.String()) {
			words = append(words, textOf(word))
		}
		if len(given.positional) == 0 || first.text == " " {
			return listOf(words...)
		}
	case "format":
		return format(object.String(), given)
	}
	return unknownValue
}

func format(template string, given arguments) pyValue {
	next := -1
	return textOf(braceField.ReplaceAllStringFunc(template, func(field string) string {
		if field == "{{" || field == "}}" {
			return field[:1]
		}
		name, _, hasSpec := strings.Cut(field[1:len(field)-1], ":")
		position, err := strconv.Atoi(name)
		if name == "" {
			next++
			position = next
		} else if err != nil {
			position = -1
		}
		if hasSpec {
			return unknownMark
		}
		return given.get(position, name).String()
	}))
}

func joinPath(parts ...pyValue) (joined string) {
	for _, part := range parts {
		joined = path.Join(joined, part.String())
	}
	return joined
}

func dirname(parts ...pyValue) pyValue {
	if joined := joinPath(parts...); isKnown(joined) {
		return textOf(path.Dir(joined))
	}
	return unknownValue
}
