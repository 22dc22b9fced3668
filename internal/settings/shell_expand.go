package settings

import (
	"slices"
	"strconv"
	"strings"

	bash "mvdan.cc/sh/v3/syntax"

	"gradvet/internal/source"
)

// splitter gathers the fields of a word.
type splitter struct {
	fields []shellString
	// open says that the last field takes what comes next.
	open bool
}

func (b *splitter) add(parts ...fragment) {
	if !b.open {
		b.fields, b.open = append(b.fields, nil), true
	}
	last := &b.fields[len(b.fields)-1]
	*last = append(*last, parts...)
}

// split adds the result of an expansion that is not quoted.
func (b *splitter) split(value shellString) {
	for _, f := range value {
		for offset := 0; offset < len(f.text); {
			length := strings.IndexAny(f.text[offset:], " \t\n")
			if length == 0 {
				b.open = false
				offset++
				continue
			}
			if length < 0 {
				length = len(f.text) - offset
			}
			b.add(f.part(offset, offset+length))
			offset += length
		}
	}
}

// part narrows the place too, if the fragment is the text that stands there.
func (f fragment) part(start, end int) fragment {
	if f.at.End-f.at.Start == len(f.text) {
		f.at = source.Span{File: f.at.File, Start: f.at.Start + start, End: f.at.Start + end}
	}
	return fragment{f.text[start:end], f.at}
}

// fields expands words to a command's arguments. One that comes whole from a variable has the place where it was set.
func (sh *shell) fields(words []*bash.Word, s *state) (fields []fragment) {
	fields = make([]fragment, 0, min(len(words), maxFragments))
	for _, word := range words {
		if plain := word.Lit(); plain != "" && sh.spend(1) {
			fields = append(fields, fragment{sh.job.markRoot(literal(plain, false)), sh.span(word)})
			continue
		}
		var b splitter
		sh.expand(&b, word.Parts, false, s)
		for _, field := range b.fields {
			f := fragment{sh.job.markRoot(field.String()), sh.span(word)}
			if len(field) > 0 && loneParameter(word) != nil {
				f.at = field[0].at
			}
			if field.isOversized() {
				f.text = unknownMark
			}
			if len(fields) < maxFragments {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// whole expands a word without splitting it, as an assignment does.
func (sh *shell) whole(word *bash.Word, s *state) (joined shellString) {
	if word == nil {
		return nil
	}
	var b splitter
	sh.expand(&b, word.Parts, true, s)
	for i, field := range b.fields {
		if i > 0 {
			joined = append(joined, fragment{" ", sh.span(word)})
		}
		joined = append(joined, field...)
	}
	if joined.isOversized() {
		return shellString{{unknownMark, sh.span(word)}}
	}
	return joined
}

func (sh *shell) text(word *bash.Word, s *state) string { return sh.whole(word, s).String() }

func (sh *shell) expand(b *splitter, parts []bash.WordPart, quoted bool, s *state) {
	sh.depth++
	defer func() { sh.depth-- }()
	for _, part := range parts {
		at := sh.span(part)
		if !sh.spend(1) {
			b.add(fragment{unknownMark, at})
			return
		}
		switch part := part.(type) {
		case *bash.Lit:
			b.add(fragment{literal(part.Value, quoted), at})
		case *bash.SglQuoted:
			if at.End-at.Start == len(part.Value)+len("''") {
				at.Start, at.End = at.Start+1, at.End-1
			}
			b.add(fragment{part.Value, at})
		case *bash.DblQuoted:
			if len(part.Parts) == 0 {
				b.add(fragment{"", at})
			}
			sh.expand(b, part.Parts, true, s)
		default:
			sh.addValues(b, sh.substitute(part, s), quoted)
		}
	}
}

func (sh *shell) addValues(b *splitter, values []shellString, quoted bool) {
	for i, value := range values {
		if !sh.spend(len(value) + len(value.String())/16) {
			return
		}
		b.open = b.open && i == 0
		if quoted {
			b.add(value...)
		} else {
			b.split(value)
		}
	}
}

// literal removes backslashes. Outside quotes, what braces would expand to is unknown.
func literal(text string, quoted bool) string {
	if open, end := strings.IndexByte(text, '{'), strings.LastIndexByte(text, '}'); !quoted && open >= 0 && end > open && !strings.Contains(text, ":") {
		text = text[:open] + unknownMark + text[end+1:]
	}
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("\"\\$`", text[i+1]) >= 0) {
			i++
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}

func (sh *shell) substitute(part bash.WordPart, s *state) []shellString {
	result := fragment{unknownMark, sh.span(part)}
	switch part := part.(type) {
	case *bash.ParamExp:
		if part.Param != nil && !part.Excl {
			return sh.parameter(part, s)
		}
	case *bash.CmdSubst:
		inner := s.fork()
		inner.output = result
		if states := sh.run(part.Stmts, inner); len(states) == 1 {
			result.text = states[0].output.text
		}
	case *bash.ArithmExp:
		if number, ok := sh.integer(part.X, s); ok {
			result.text = strconv.Itoa(number)
		}
	}
	return []shellString{{result}}
}

// lookUp gives an unset variable as absent. The arguments that the user may add to "$@" are left out.
func (sh *shell) lookUp(name string, at source.Span, s *state) variable {
	position, err := strconv.Atoi(name)
	switch {
	case name == "0" || name == "BASH_SOURCE":
		return scalar(fragment{rootMark + "/" + sh.file.Path, at})
	case name == "PWD" || name == "SLURM_SUBMIT_DIR":
		return scalar(fragment{s.workingDir(), at})
	case name == "@" || name == "*":
		var all variable
		for _, argument := range s.arguments {
			all.items = append(all.items, shellString{argument})
		}
		return all
	case name == "#" && s.hasArguments:
		return scalar(fragment{strconv.Itoa(len(s.arguments)), at})
	case err == nil && 0 < position && position <= len(s.arguments):
		return scalar(s.arguments[position-1])
	case err == nil && s.hasArguments:
		return scalar(fragment{"", at})
	}
	v, isSet := s.variables[name]
	if !isSet {
		v = scalar(fragment{unknownMark, at})
		v.absent = true
	}
	return v
}

func (sh *shell) parameter(p *bash.ParamExp, s *state) []shellString {
	name, at := p.Param.Value, sh.span(p)
	unknown := []shellString{{{unknownMark, at}}}
	v := sh.lookUp(name, at, s)
	items := v.items
	index, _ := p.Index.(*bash.Word)
	isList := name == "@" || name == "*" || index != nil && (index.Lit() == "@" || index.Lit() == "*")
	switch position, known := sh.integer(p.Index, s); {
	case isList:
	case p.Index == nil:
		items = items[:min(len(items), 1)]
	case !known || position < 0 || position >= len(items):
		return unknown
	default:
		items = items[position : position+1]
	}
	switch {
	case p.Exp != nil:
		return sh.applyOperator(p, items, v.absent, s)
	case p.Slice != nil && isList:
		return sh.slice(p, items, s)
	case p.Length && isList && !v.absent && (index != nil || s.hasArguments):
		return []shellString{{{strconv.Itoa(len(items)), at}}}
	case p.Length || p.Slice != nil || p.Repl != nil:
		return unknown
	}
	return items
}

func (sh *shell) slice(p *bash.ParamExp, items []shellString, s *state) []shellString {
	start, ok := sh.integer(p.Slice.Offset, s)
	if p.Index == nil { // $@ counts from 1
		start--
	}
	if !ok || start < 0 {
		return []shellString{{{unknownMark, sh.span(p)}}}
	}
	items = items[min(start, len(items)):]
	if length, ok := sh.integer(p.Slice.Length, s); ok && length >= 0 {
		items = items[:min(length, len(items))]
	}
	return items
}

func (sh *shell) applyOperator(p *bash.ParamExp, items []shellString, absent bool, s *state) []shellString {
	operator, value := p.Exp.Op.String(), slices.Concat(items...).String()
	missing := absent || value == "" && (operator[0] == ':' || !bash.ValidName(p.Param.Value))
	switch operator = strings.TrimPrefix(operator, ":"); {
	case operator == "?" || !missing && (operator == "-" || operator == "="):
		return items
	case missing && operator == "+":
		return nil
	case operator == "-" || operator == "+":
		return []shellString{sh.whole(p.Exp.Word, s)}
	case operator == "=":
		items = []shellString{sh.whole(p.Exp.Word, s)}
		s.set(p.Param.Value, variable{items: items})
		return items
	}
	sh.spend(len(value))
	return []shellString{{{trim(operator, value, sh.text(p.Exp.Word, s)), sh.span(p)}}}
}

// trim works out ${value#glob}, ${value%glob} and their doubled forms.
func trim(operator, value, glob string) string {
	expression, ok := compileGlob(glob)
	if !ok || !isKnown(value) || len(value) > maxPatternBytes || operator[0] != '#' && operator[0] != '%' {
		return unknownMark
	}
	for i := range len(value) + 1 {
		length := i
		if len(operator) == 2 {
			length = len(value) - i
		}
		if operator[0] == '#' && expression.MatchString(value[:length]) {
			return value[length:]
		}
		if end := len(value) - length; operator[0] == '%' && expression.MatchString(value[end:]) {
			return value[:end]
		}
	}
	return value
}

func (sh *shell) integer(e bash.ArithmExpr, s *state) (int, bool) {
	sh.depth++
	defer func() { sh.depth-- }()
	if !sh.spend(0) {
		return 0, false
	}
	switch e := e.(type) {
	case *bash.Word:
		text := sh.text(e, s)
		if v := s.variables[text]; len(v.items) > 0 {
			text = v.items[0].String()
		}
		number, err := strconv.ParseInt(text, 10, 32)
		return int(number), err == nil
	case *bash.ParenArithm:
		return sh.integer(e.X, s)
	case *bash.BinaryArithm:
		a, okLeft := sh.integer(e.X, s)
		b, okRight := sh.integer(e.Y, s)
		if !okLeft || !okRight || b == 0 && (e.Op == bash.Quo || e.Op == bash.Rem) {
			break
		}
		switch e.Op {
		case bash.Add:
			return a + b, true
		case bash.Sub:
			return a - b, true
		case bash.Mul:
			return a * b, true
		case bash.Quo:
			return a / b, true
		case bash.Rem:
			return a % b, true
		default:
		}
	}
	return 0, false
}
