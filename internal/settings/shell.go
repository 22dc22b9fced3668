package settings

import (
	"errors"
	"path"
	"slices"
	"strings"

	bash "mvdan.cc/sh/v3/syntax"

	"gradvet/internal/source"
)

const (
	maxScriptBytes  = 256 << 10
	maxSyntaxErrors = 20
	maxSteps        = 500_000
	maxLoopPasses   = 32
	// maxVariants limits the launches of one command for each command of the entry file that leads to it.
	maxVariants = 16
)

// shell follows a script without running anything.
type shell struct {
	project  source.Project
	paths    pathList
	consoles []ConsoleScript
	// entry is the file that LaunchesIn was asked about, and file is the script that is running.
	entry, file *source.File
	origin      origin
	functions   map[string]shellFunction
	scripts     map[*source.File][]statement
	// written holds the files that the scripts have written, by the names that they gave them.
	written map[string]fragment
	// caller holds what a wrapper such as srun says of the processes that the script starts.
	caller       launcher
	steps, depth int

	// job is set while a command that the user typed is followed, and missing is the first program that it names in vain.
	job     *Job
	missing string

	found    launchSet
	variants map[source.Span]int
}

// origin is where the code that is running was written.
type origin struct {
	span source.Span
	// exact is unset for the text of an eval, whose offsets mean nothing.
	exact bool
}

// statement is a parsed statement. Its offsets count from shift, where parsing resumed after an error.
type statement struct {
	*bash.Stmt
	shift int
}

type shellFunction struct {
	body   *bash.Stmt
	origin origin
}

// parseShell goes on at the next line after a syntax error.
func parseShell(text string) (statements []statement) {
	if len(text) > maxScriptBytes || nestsTooDeeply(text) {
		return nil
	}
	for shift, errorCount := 0, 0; errorCount < maxSyntaxErrors; errorCount++ {
		resume := -1
		for stmt, err := range bash.NewParser().StmtsSeq(strings.NewReader(text[shift:])) {
			if err != nil {
				resume = max(resume, errorOffset(err))
				break
			}
			statements = append(statements, statement{stmt, shift})
		}
		if resume < 0 {
			break
		}
		shift = min(shift+resume, len(text))
		length := strings.IndexByte(text[shift:], '\n')
		if length < 0 {
			break
		}
		shift += length + 1
	}
	return statements
}

func errorOffset(err error) int {
	if parseError, ok := errors.AsType[bash.ParseError](err); ok {
		return int(parseError.Pos.Offset())
	}
	if languageError, ok := errors.AsType[bash.LangError](err); ok {
		return int(languageError.Pos.Offset())
	}
	return 0
}

// nestsTooDeeply protects the parser, which recurses without limit.
func nestsTooDeeply(text string) bool {
	depth := 0
	for i := 0; i < len(text) && depth <= maxDepth; i++ {
		switch text[i] {
		case '(', '{', '[':
			depth++
		case ')', '}', ']':
			depth = max(depth-1, 0)
		}
	}
	return depth > maxDepth
}

func (sh *shell) span(n bash.Node) source.Span {
	at := sh.origin.span
	if sh.origin.exact {
		start := min(at.Start+int(n.Pos().Offset()), at.End)
		at.Start, at.End = start, min(max(at.Start+int(n.End().Offset()), start), at.End)
	}
	return at
}

// spend counts work, and says whether there is budget for it.
func (sh *shell) spend(steps int) bool {
	sh.steps += steps
	return sh.steps <= maxSteps && sh.depth <= maxDepth
}

func (sh *shell) runScript(file *source.File, s *state) []*state {
	statements, parsed := sh.scripts[file]
	if !parsed {
		if sh.scripts == nil {
			sh.scripts = map[*source.File][]statement{}
		}
		statements = parseShell(file.Text)
		sh.scripts[file] = statements
	}
	s.obeyDirectives(file.Text)
	outerFile, outerOrigin := sh.file, sh.origin
	sh.file, sh.origin = file, origin{source.Span{File: file, End: len(file.Text)}, true}
	states := sh.runAll(statements, []*state{s})
	sh.file, sh.origin = outerFile, outerOrigin
	return states
}

func (sh *shell) runAll(statements []statement, states []*state) []*state {
	whole := sh.origin
	for _, stmt := range statements {
		if whole.exact {
			sh.origin.span.Start = whole.span.Start + stmt.shift
		}
		if sh.depth == 0 {
			clear(sh.variants)
		}
		next := sh.run([]*bash.Stmt{stmt.Stmt}, states...)
		if len(next) > 0 || path.Ext(sh.file.Path) != ".md" { // a reader goes on after an exit
			states = next
		}
	}
	sh.origin = whole
	return states
}

// run may change the states that it is given. A state that exits is left out of the result.
func (sh *shell) run(stmts []*bash.Stmt, states ...*state) []*state {
	sh.depth++
	for _, stmt := range stmts {
		var next []*state
		for _, s := range states {
			if sh.spend(1 + len(s.variables)/16 + len(s.allocation)/16) {
				next = append(next, sh.runRedirected(stmt, s)...)
			}
		}
		if states = next; len(next) > 1 {
			states = mergeStates(next, sh.span(stmt))
		}
	}
	sh.depth--
	return states
}

func (sh *shell) runCommand(cmd bash.Command, s *state) []*state {
	switch cmd := cmd.(type) {
	case *bash.CallExpr:
		return sh.call(cmd, s)
	case *bash.DeclClause:
		for _, assign := range cmd.Args {
			sh.assign(assign, s, cmd.Variant.Value == "export")
		}
	case *bash.Block:
		return sh.run(cmd.Stmts, s)
	case *bash.Subshell:
		sh.run(cmd.Stmts, s.fork())
	case *bash.TimeClause:
		if cmd.Stmt != nil {
			return sh.run([]*bash.Stmt{cmd.Stmt}, s)
		}
	case *bash.BinaryCmd:
		return sh.runBinary(cmd, s)
	case *bash.IfClause:
		return orElse(sh.runIf(cmd, s), s)
	case *bash.CaseClause:
		return orElse(sh.runCase(cmd, s), s)
	case *bash.ForClause:
		return sh.runFor(cmd, s)
	case *bash.WhileClause:
		return sh.runWhile(cmd, s)
	case *bash.FuncDecl:
		if sh.functions == nil {
			sh.functions = map[string]shellFunction{}
		}
		if cmd.Name != nil {
			sh.functions[cmd.Name.Value] = shellFunction{cmd.Body, sh.origin}
		}
	}
	return []*state{s}
}

// orElse keeps the earlier state if every path exits: such a check asks for something that the user will set.
func orElse(states []*state, before *state) []*state {
	if len(states) == 0 {
		return []*state{before}
	}
	return states
}

func (sh *shell) runBinary(cmd *bash.BinaryCmd, s *state) []*state {
	first, second := []*bash.Stmt{cmd.X}, []*bash.Stmt{cmd.Y}
	if cmd.Op != bash.AndStmt && cmd.Op != bash.OrStmt {
		reader := s.fork()
		if writers := sh.run(first, s.fork()); len(writers) == 1 {
			reader.input = writers[0].output
		}
		sh.run(second, reader)
		s.output = fragment{unknownMark, sh.span(cmd)}
		return []*state{s}
	}
	if !isTest(cmd.X) {
		states := sh.run(first, s)
		if cmd.Op == bash.AndStmt {
			return sh.run(second, states...)
		}
		sh.run(second, s.fork())
		return states
	}
	runsSecond := sh.decide(cmd.X, s)
	if cmd.Op == bash.OrStmt {
		runsSecond = runsSecond.not()
	}
	var states []*state
	if runsSecond != no {
		states = sh.run(second, s.fork())
	}
	if runsSecond != yes {
		states = append(states, s)
	}
	return orElse(states, s)
}

// branching gathers the outcomes of an if or a case.
type branching struct {
	before *state
	after  []*state
	// decided says that an earlier arm is certain to be taken.
	decided bool
}

// runArm runs even an arm that is ruled out, for its commands alone, as users set or edit a script's
// variables to choose it. That is not so where a caller's arguments decide.
func (sh *shell) runArm(b *branching, holds truth, body []*bash.Stmt, assume func(*state)) {
	ruledOut := b.decided || holds == no
	if ruledOut && b.before.hasArguments {
		return
	}
	taken := b.before.fork()
	if holds != yes {
		assume(taken)
	}
	if states := sh.run(body, taken); !ruledOut {
		b.after, b.decided = append(b.after, states...), holds == yes
	}
}

func (sh *shell) runIf(clause *bash.IfClause, s *state) []*state {
	b := branching{before: s}
	for ; clause != nil; clause = clause.Else {
		if len(clause.Cond) == 0 {
			sh.runArm(&b, yes, clause.Then, nil)
			break
		}
		test := clause.Cond[len(clause.Cond)-1]
		if !isTest(test) && !b.decided {
			sh.run(clause.Cond, s.fork())
		}
		sh.runArm(&b, sh.decide(test, s), clause.Then, func(taken *state) { sh.assume(test, taken) })
	}
	if b.decided {
		return b.after
	}
	return append(b.after, s)
}

// runCase takes it that the user picks one of the arms.
func (sh *shell) runCase(clause *bash.CaseClause, s *state) []*state {
	b, subject := branching{before: s}, sh.text(clause.Word, s)
	for _, item := range clause.Items {
		holds := no
		for _, pattern := range item.Patterns {
			holds = max(holds, matchGlob(sh.text(pattern, s), subject))
		}
		sh.runArm(&b, holds, item.Stmts, func(taken *state) {
			if len(item.Patterns) == 1 {
				sh.assumeEqual(clause.Word, item.Patterns[0], taken)
			}
		})
	}
	return b.after
}

func (sh *shell) runFor(loop *bash.ForClause, s *state) []*state {
	over, ok := loop.Loop.(*bash.WordIter)
	if !ok {
		sh.run(loop.Do, s.fork())
		return []*state{s}
	}
	items := s.arguments
	if over.InPos.IsValid() {
		items = sh.fields(over.Items, s)
	}
	states := []*state{s}
	for _, item := range items[:min(len(items), maxVariants)] {
		for _, each := range states {
			each.set(over.Name.Value, scalar(item))
		}
		states = sh.run(loop.Do, states...)
	}
	return states
}

// runWhile follows a loop as long as its test is decided, as it is when a script reads the arguments
// of a known caller. Any other loop runs once for its commands, and the defaults before it hold.
func (sh *shell) runWhile(loop *bash.WhileClause, s *state) []*state {
	for pass := 0; pass < maxLoopPasses && len(loop.Cond) == 1 && !loop.Until; pass++ {
		holds := sh.decide(loop.Cond[0], s)
		if holds == no {
			return []*state{s}
		}
		if holds == maybe {
			break
		}
		next := sh.run(loop.Do, s.fork())
		if len(next) != 1 {
			return orElse(next, s)
		}
		s = next[0]
	}
	sh.run(slices.Concat(loop.Cond, loop.Do), s.fork())
	return []*state{s}
}
