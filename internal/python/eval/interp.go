// Package eval runs Python abstractly. Both arms of an undecided branch run on
// one heap, each under its path guard, and a write keeps the old value for the
// other paths. The package names no library: those come in through Library and Loader.
package eval

import (
	"context"
	"errors"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
	"gradvet/internal/slab"
	"gradvet/internal/source"
)

// ErrBudget says that a run used up its steps.
var ErrBudget = errors.New("the step budget is spent")

// Library gives meaning to values from outside the project. A method that
// returns nil leaves the operation to the interpreter, for which the result is unknown.
type Library interface {
	Observer
	// External resolves a dotted name that no model defines.
	External(path string) Value
	Attr(object *Symbol, name string) Value
	// Has reports whether a symbol surely has an attribute.
	Has(object *Symbol, name string) bool
	SetAttr(object *Symbol, name string, value Value) bool
	// CallMethod gets a Symbol, or a Choice of them, as its receiver.
	CallMethod(receiver Value, name string, args Args) Value
	CallUnknown(callee *Symbol, args Args) Value
	// Operate gets operands that may be Choices; right is nil for a unary operator.
	Operate(op syntax.Operator, left, right Value, inPlace bool) Value
	// Item gets a nil index for "the next element".
	Item(object, index Value) Value
	SetItem(object, index, value Value) bool
	// Join stands for a Choice that grew too wide.
	Join(choice *Choice) Value
	DeepCopy(original Value) Value
	// StandIn chooses a known base for a class whose real one is unknown.
	StandIn(class *Class) *Class

	// Matters reports whether dropping a value can bear on a finding.
	Matters(value Value) bool
	// IsWatching reports whether the library is in a state in which code can do anything of note.
	IsWatching() bool
	// Show words what is known of a symbol, for a trace.
	Show(symbol *Symbol) string
	// Escape is told of values that reach code which the interpreter cannot follow.
	Escape(value Value)
}

// Watch asks for the values of the name or attribute at one place.
type Watch struct {
	File   *source.File
	Offset int
	Seen   func(at source.Span, value Value)
}

// Interp is the state of one run.
type Interp struct {
	Guards  *guard.Table
	Library Library
	Policy  *precision.Policy
	Watch   *Watch
	// Trace, if set, is told of the value of each simple statement and each test in the project.
	Trace func(at source.Span, value Value)
	// OnPut, if set, is told of each write to a dict or to a module's globals, and returns what to store.
	OnPut func(d *Dict, key, value Value) Value
	// OnShippedOnly, if set, is called when a strained run stops following changed settings.
	OnShippedOnly func()
	// Entered holds the project's functions that ran.
	Entered map[*syntax.Function]bool
	// Consulted holds those whose bodies had any effect on the run. An edit of any other leaves the run as it was.
	Consulted map[*syntax.Function]bool
	// Unfollowed holds the first unknown call at each place.
	Unfollowed map[syntax.Node]*UnfollowedCall
	// CalledByLibrary holds the project's functions that a model called.
	CalledByLibrary map[*syntax.Function]bool
	// StoppedAt is the latest place at which the program raised or exited under its shipped settings, whatever the data.
	StoppedAt *site.Site
	// GuessedAt is the first call whose callee was guessed.
	GuessedAt *site.Site
	// Assumptions words the links that were guessed.
	Assumptions []string
	// Building is positive in constructors and the like, where a loop's index shapes a
	// structure and is not a schedule.
	Building int
	// SamplesBlocks lets a constructor build only the first and the last of many like blocks, also where it indexes by their number.
	SamplesBlocks bool

	ctx    context.Context
	loader Loader
	path   guard.Guard
	frame  *frame
	pass   *site.Pass
	clock  int
	// passBegan is the clock's reading at the start of the current pass.
	passBegan int

	constructing, nesting int
	meter
	sampler
	journal journal
	// paused lists the generators that wait at a yield.
	paused []*coroutine

	modules    map[string]*Module
	externals  map[[2]string]Value
	searchPath []string
	importing  int
	subclasses map[*Class][]*Class

	// entering holds the managers that wait for EnterLater to take effect.
	entering   []Guarded
	tries      []*attempt
	raised     guard.Guard
	tests      map[testKey]guard.Guard
	memos      map[testKey]Value
	thresholds map[Value][]threshold

	// options lists the string settings; selected holds the values that Select gave some.
	options  []*Option
	selected map[string]string
	// exactCounts lists the counters that are exact until the first pass of a sampled loop ends.
	exactCounts []*Number
	// spareFrame heads a list of retired frames.
	spareFrame *frame
	slabs      struct {
		symbols slab.Of[Symbol]
		sites   slab.Of[site.Site]
		losses  slab.Of[precision.Loss]
		methods slab.Of[Method]
		values  slab.Of[Value]
		guarded slab.Of[Guarded]
	}
}

// New prepares a run of at most budget steps.
func New(ctx context.Context, loader Loader, policy *precision.Policy, budget int) *Interp {
	guards := guard.NewTable()
	guards.Limit(min(budget, policy.GuardWork))
	return &Interp{
		Guards:          guards,
		Policy:          policy,
		CalledByLibrary: map[*syntax.Function]bool{},
		Unfollowed:      map[syntax.Node]*UnfollowedCall{},
		Consulted:       map[*syntax.Function]bool{},
		Entered:         map[*syntax.Function]bool{},
		ctx:             ctx,
		loader:          loader,
		path:            guard.True,
		frame:           &frame{birth: birth{guard: guard.True}, isLibrary: true},
		meter:           meter{budget: budget, idleCalls: map[callKind]int{}},
		modules:         map[string]*Module{},
		externals:       map[[2]string]Value{},
		subclasses:      map[*Class][]*Class{},
		tests:           map[testKey]guard.Guard{},
		memos:           map[testKey]Value{},
		thresholds:      map[Value][]threshold{},
		sampler:         sampler{sampledFully: map[syntax.Node]bool{}},
	}
}

type abort struct{ error }

// Run calls body, and returns why it was cut short, if it was.
func (in *Interp) Run(body func()) (err error) {
	defer in.closeGenerators()
	defer func() {
		switch cause := recover(); cause := cause.(type) {
		case nil:
		case abort:
			err = cause.error
		default:
			if failure, _ := cause.(error); !errors.Is(failure, guard.ErrTooComplex) {
				panic(cause)
			}
			err = guard.ErrTooComplex
		}
	}()
	body()
	return nil
}

// Tick returns a number that is larger than any returned before.
func (in *Interp) Tick() int {
	in.clock++
	return in.clock
}

func (in *Interp) now() birth { return birth{in.path, in.clock} }

// Path returns the condition under which the current code runs.
func (in *Interp) Path() guard.Guard { return in.path }

// Pass returns the current pass of the innermost loop, or nil.
func (in *Interp) Pass() *site.Pass { return in.pass }

// Certain reports whether g holds on every current path.
func (in *Interp) Certain(g guard.Guard) bool { return in.Guards.Implies(in.path, g) }

// Possible reports whether g holds on some current path.
func (in *Interp) Possible(g guard.Guard) bool {
	return g == guard.True || in.Guards.Compatible(in.path, g)
}

// Simplify replaces g by a constant if the current path decides it.
func (in *Interp) Simplify(g guard.Guard) guard.Guard {
	switch {
	case g <= guard.True || in.Guards.Independent(g, in.path):
		return g
	case in.Certain(g):
		return guard.True
	case !in.Possible(g):
		return guard.False
	}
	return in.Guards.Restrict(g, in.path)
}

// Branch runs yes where the condition holds and no where it does not. Either may be nil.
func (in *Interp) Branch(condition guard.Guard, yes, no func()) {
	run := func(arm func()) {
		if arm != nil {
			arm()
		}
	}
	switch condition = in.Simplify(condition); condition {
	case guard.True:
		run(yes)
		return
	case guard.False:
		run(no)
		return
	}
	entry := in.path
	taken, other := in.Guards.And(entry, condition), in.Guards.Unless(entry, condition)
	in.path = taken
	run(yes)
	afterYes := in.path
	in.path = other
	run(no)
	if afterYes == taken && in.path == other {
		in.path = entry
	} else {
		in.path = in.Guards.Or(afterYes, in.path)
	}
}

// Under runs body on the paths where the condition holds.
func (in *Interp) Under(condition guard.Guard, body func()) { in.Branch(condition, body, nil) }

// Here returns the place in the project that is running, or nil if there is none.
func (in *Interp) Here() *site.Site {
	f := in.frame
	if f.isLibrary || f.node == nil {
		return f.caller
	}
	if f.here == nil || f.here.Node != f.node {
		f.here = in.slabs.sites.New()
		*f.here = site.Site{File: f.module.Syntax.File, Node: f.node, Stmt: f.stmt, Caller: f.caller}
		if f.function != nil {
			f.here.Function = f.function.Syntax
		}
		if f.caller != nil {
			f.here.Depth = f.caller.Depth + 1
		}
	}
	return f.here
}

// From runs body as if a library had been called at the given place.
func (in *Interp) From(at *site.Site, body func()) {
	outer := in.frame
	in.frame = &frame{birth: in.now(), isLibrary: true, caller: at, below: outer, depth: outer.depth + 1}
	body()
	in.frame = outer
}

// InLibrary reports whether a library model, rather than the project, is running.
func (in *Interp) InLibrary() bool { return in.frame.isLibrary }
