package settings

import (
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	bash "mvdan.cc/sh/v3/syntax"
)

// truth is ordered so that min is `and` and max is `or`.
type truth int8

const (
	no truth = iota - 1
	maybe
	yes
)

func (t truth) not() truth { return -t }

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// testArguments returns the words of a `[ ... ]` or `test` command.
func testArguments(cmd bash.Command) ([]*bash.Word, bool) {
	if call, ok := cmd.(*bash.CallExpr); ok && len(call.Args) > 1 {
		switch call.Args[0].Lit() {
		case "[":
			return call.Args[1 : len(call.Args)-1], true
		case "test":
			return call.Args[1:], true
		}
	}
	return nil, false
}

func isTest(stmt *bash.Stmt) bool {
	for {
		switch cmd := stmt.Cmd.(type) {
		case *bash.TestClause, *bash.ArithmCmd:
			return true
		case *bash.BinaryCmd:
			if _, nested := cmd.Y.Cmd.(*bash.BinaryCmd); nested || !isTest(cmd.Y) {
				return false
			}
			stmt = cmd.X
		default:
			_, ok := testArguments(cmd)
			return ok
		}
	}
}

func (sh *shell) decide(stmt *bash.Stmt, s *state) truth {
	holds := sh.decideNode(stmt.Cmd, s)
	if stmt.Negated {
		return holds.not()
	}
	return holds
}

func (sh *shell) decideNode(n bash.Node, s *state) truth {
	sh.depth++
	defer func() { sh.depth-- }()
	if !sh.spend(1) {
		return maybe
	}
	switch n := n.(type) {
	case *bash.BinaryCmd:
		return combine(n.Op.String(), sh.decide(n.X, s), sh.decide(n.Y, s))
	case *bash.TestClause:
		return sh.decideNode(n.X, s)
	case *bash.ParenTest:
		return sh.decideNode(n.X, s)
	case *bash.UnaryTest:
		if n.Op == bash.TsNot {
			return sh.decideNode(n.X, s).not()
		}
		if operand, ok := n.X.(*bash.Word); ok {
			return sh.decideUnary(n.Op.String(), operand, s)
		}
	case *bash.BinaryTest:
		left, _ := n.X.(*bash.Word)
		right, _ := n.Y.(*bash.Word)
		if n.Op == bash.AndTest || n.Op == bash.OrTest || left == nil || right == nil {
			return combine(n.Op.String(), sh.decideNode(n.X, s), sh.decideNode(n.Y, s))
		}
		return compare(n.Op.String(), sh.text(left, s), sh.text(right, s))
	case *bash.Word:
		return sh.decideUnary("-n", n, s)
	case *bash.CallExpr:
		return sh.decideCall(n, s)
	}
	return maybe
}

func (sh *shell) decideCall(call *bash.CallExpr, s *state) truth {
	words, ok := testArguments(call)
	if !ok && len(call.Args) == 1 { // if $flag; then
		return map[string]truth{"true": yes, "false": no}[sh.text(call.Args[0], s)]
	}
	sign := yes
	if len(words) > 0 && words[0].Lit() == "!" {
		sign, words = no, words[1:]
	}
	switch len(words) {
	case 1:
		return sign * sh.decideUnary("-n", words[0], s)
	case 2:
		return sign * sh.decideUnary(words[0].Lit(), words[1], s)
	case 3:
		return sign * compare(words[1].Lit(), sh.text(words[0], s), sh.text(words[2], s))
	}
	return maybe
}

func combine(operator string, left, right truth) truth {
	switch operator {
	case "&&":
		return min(left, right)
	case "||":
		return max(left, right)
	}
	return maybe
}

// decideUnary takes a variable that the script never sets to be empty, so that its default holds.
func (sh *shell) decideUnary(operator string, operand *bash.Word, s *state) truth {
	text := sh.text(operand, s)
	filled := truthOf(strings.ReplaceAll(text, unknownMark, "") != "")
	if filled == no && text != "" {
		name := variableName(operand)
		if _, isSet := s.variables[name]; isSet || !bash.ValidName(name) {
			filled = maybe
		}
	}
	return map[string]truth{"-n": filled, "-z": filled.not()}[operator]
}

func compare(operator, left, right string) truth {
	switch operator {
	case "=", "==":
		return matchGlob(right, left)
	case "!=":
		return matchGlob(right, left).not()
	case "=~":
		return matchRegexp(right, left)
	}
	a, errLeft := strconv.Atoi(left)
	b, errRight := strconv.Atoi(right)
	holds, ok := map[string]bool{"-eq": a == b, "-ne": a != b, "-lt": a < b, "-le": a <= b, "-gt": a > b, "-ge": a >= b}[operator]
	if !ok || errLeft != nil || errRight != nil {
		return maybe
	}
	return truthOf(holds)
}

func matchRegexp(expression, text string) truth {
	switch {
	case !isKnown(expression) || !isKnown(text) || max(len(expression), len(text)) > maxPatternBytes:
		return maybe
	case regexp.QuoteMeta(expression) == expression:
		return truthOf(strings.Contains(text, expression))
	}
	matched, err := regexp.MatchString(expression, text)
	if err != nil {
		return maybe
	}
	return truthOf(matched)
}

func isGlob(text string) bool { return strings.ContainsAny(text, "*?[") }

// maxPatternBytes limits both a pattern and the text that it is tried on.
const maxPatternBytes = 256

func compileGlob(glob string) (*regexp.Regexp, bool) {
	expression, err := pattern.Regexp(glob, pattern.EntireString)
	if err != nil || len(glob) > maxPatternBytes || !isKnown(glob) {
		return nil, false
	}
	compiled, err := regexp.Compile(expression)
	return compiled, err == nil
}

func matchGlob(glob, text string) truth {
	switch {
	case glob == "*":
		return yes
	case !isKnown(glob + text):
		return maybe
	case !isGlob(glob):
		return truthOf(glob == text)
	}
	if expression, ok := compileGlob(glob); ok && len(text) <= maxPatternBytes {
		return truthOf(expression.MatchString(text))
	}
	return maybe
}

// assume learns a variable's value from `[ $name = value ]`, which keeps later tests consistent.
func (sh *shell) assume(stmt *bash.Stmt, s *state) {
	if stmt.Negated {
		return
	}
	if words, _ := testArguments(stmt.Cmd); len(words) == 3 && (words[1].Lit() == "=" || words[1].Lit() == "==") {
		sh.assumeEqual(words[0], words[2], s)
	}
	if clause, ok := stmt.Cmd.(*bash.TestClause); ok {
		if test, ok := clause.X.(*bash.BinaryTest); ok && (test.Op == bash.TsMatch || test.Op == bash.TsMatchShort) {
			sh.assumeEqual(test.X, test.Y, s)
		}
	}
}

func (sh *shell) assumeEqual(subject, value bash.Node, s *state) {
	left, _ := subject.(*bash.Word)
	right, _ := value.(*bash.Word)
	if left == nil || right == nil {
		return
	}
	if name, text := variableName(left), sh.text(right, s); bash.ValidName(name) && isKnown(text) && !isGlob(text) {
		s.set(name, scalar(fragment{text, sh.span(right)}))
	}
}

// loneParameter returns the expansion that a word consists of, quoted or not.
func loneParameter(word *bash.Word) *bash.ParamExp {
	parts := word.Parts
	if len(parts) == 1 {
		if quoted, ok := parts[0].(*bash.DblQuoted); ok {
			parts = quoted.Parts
		}
	}
	if len(parts) != 1 {
		return nil
	}
	parameter, _ := parts[0].(*bash.ParamExp)
	return parameter
}

// variableName returns the name in $name or "${name}", and is empty for any other word.
func variableName(word *bash.Word) string {
	p := loneParameter(word)
	if p == nil || p.Param == nil || p.Index != nil || p.Exp != nil || p.Slice != nil || p.Repl != nil || p.Length || p.Excl {
		return ""
	}
	return p.Param.Value
}
