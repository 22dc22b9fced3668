// Package eval runs Python abstractly. Both arms of an undecided branch run on one heap, each under
// its path guard. The package names no library: those come in through Library and Loader.
package eval

import (
	"context"
	"errors"

	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/heap"
	"gradvet/internal/python/py"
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
	External(path string) py.Value
	Attr(object *py.Symbol, name string) py.Value
	// Has reports whether a symbol surely has an attribute.
	Has(object *py.Symbol, name string) bool
	SetAttr(object *py.Symbol, name string, value py.Value) bool
	// CallMethod gets a Symbol, or a Choice of them, as its receiver.
	CallMethod(receiver py.Value, name string, args py.Args) py.Value
	CallUnknown(callee *py.Symbol, args py.Args) py.Value
	// Operate gets operands that may be Choices; right is nil for a unary operator.
	Operate(op syntax.Operator, left, right py.Value, inPlace bool) py.Value
	// Item gets a nil index for "the next element".
	Item(object, index py.Value) py.Value
	SetItem(object, index, value py.Value) bool
	// Length is len(object), or nil.
	Length(object *py.Symbol) py.Value
	// OneOf stands for an item at an unknown position of a list.
	OneOf(list *py.List) py.Value
	// Join stands for a Choice that grew too wide.
	Join(choice *py.Choice) py.Value
	DeepCopy(original py.Value) py.Value
	// StandIn chooses a known base for a class whose real one is unknown.
	StandIn(class *py.Class) *py.Class

	// Matters reports whether dropping a value can bear on a finding.
	Matters(value py.Value) bool
	// IsWatching reports whether the library is in a state in which code can do anything of note.
	IsWatching() bool
	// Show words what is known of a symbol, for a trace.
	Show(symbol *py.Symbol) string
	// Escape is told of values that reach code which the interpreter cannot follow.
	Escape(value py.Value)
}

// Watch asks for the values of the names and attributes in one file.
type Watch struct {
	File *source.File
	Seen func(at source.Span, value py.Value)
}

// Record is what a run has come across, for those who started it.
type Record struct {
	// Entered holds the project's functions that ran; CalledByLibrary those that a model called.
	Entered, CalledByLibrary map[*syntax.Function]bool
	// Consulted holds those whose bodies had any effect on the run. An edit of any other leaves the run as it was.
	Consulted map[*syntax.Function]bool
	// Unfollowed holds the first unknown call at each place.
	Unfollowed map[syntax.Node]*UnfollowedCall
	// Patches holds the project's functions that were put in place of an installed library's, where no model has those.
	Patches []Patch
	// StoppedAt is the latest place at which the program raised or exited under its shipped settings, whatever the data.
	StoppedAt *site.Site
	// Assumptions words the links that were guessed, and GuessedAt is the first of them.
	Assumptions []string
	GuessedAt   *site.Site
	// Picked holds the values that stand in for string settings whose shipped ones the program refuses.
	Picked []*guard.Atom
}

// importer holds the modules of a run.
type importer struct {
	loader         Loader
	modules        map[string]*py.Module
	externals      map[[2]string]py.Value
	searchPath     []string
	latestImport   importKey
	latestImported py.Value
	// defining counts the definitions of models that are running.
	defining int
}

// Interp is the state of one run.
type Interp struct {
	heap.Heap
	Record
	Library Library
	Watch   *Watch
	// Trace, if set, is told of the value of each simple statement and each test in the project.
	Trace func(at source.Span, value py.Value)
	// OnShippedOnly, if set, is called when a costly run stops following changed settings.
	OnShippedOnly func()
	// SamplesBlocks lets a constructor build only the first and the last of many like blocks, also where it indexes by their number.
	SamplesBlocks bool

	importer
	meter
	sampler

	frame *frame
	// passBegan is the clock's reading at the start of the current pass.
	passBegan             int
	constructing, nesting int
	tries                 []*attempt
	// paused lists the generators that wait at a yield; entering the managers that wait for EnterLater to take effect.
	paused     []*coroutine
	entering   []py.Guarded
	subclasses map[*py.Class][]*py.Class

	// spareFrame heads a list of retired frames.
	spareFrame *frame
	slabs
}

type slabs struct {
	siteSlab     *slab.Of[site.Site]
	storeSlab    *slab.Of[site.Store]
	loopSlab     *slab.Of[site.Loop]
	passSlab     *slab.Of[site.Pass]
	instanceSlab *slab.Of[py.Instance]
	functionSlab *slab.Of[py.Function]
	lazySlab     *slab.Of[py.Lazy]
	methodSlab   *slab.Of[py.Method]
	valueSlab    *slab.Of[py.Value]
	keywordSlab  *slab.Of[py.Keyword]
}

func slabsIn(arena *slab.Arena) slabs {
	return slabs{
		slab.In[site.Site](arena), slab.In[site.Store](arena), slab.In[site.Loop](arena), slab.In[site.Pass](arena),
		slab.In[py.Instance](arena), slab.In[py.Function](arena), slab.In[py.Lazy](arena),
		slab.In[py.Method](arena), slab.In[py.Value](arena), slab.In[py.Keyword](arena),
	}
}

// New prepares a run of at most budget steps.
func New(ctx context.Context, loader Loader, policy *precision.Policy, budget int) *Interp {
	in := &Interp{
		Record: Record{
			Entered: map[*syntax.Function]bool{}, CalledByLibrary: map[*syntax.Function]bool{},
			Consulted: map[*syntax.Function]bool{}, Unfollowed: map[syntax.Node]*UnfollowedCall{},
		},
		importer:   importer{loader: loader, modules: map[string]*py.Module{}, externals: map[[2]string]py.Value{}},
		meter:      meter{ctx: ctx, budget: budget, idleCalls: map[callKind]int{}, lookedUpAt: map[string]int{}},
		sampler:    sampler{sampledFully: map[syntax.Node]bool{}, exactIncrements: map[*syntax.AugAssign]*py.Number{}},
		frame:      &frame{Scope: py.Scope{Birth: py.Birth{Guard: guard.True}}, isLibrary: true},
		subclasses: map[*py.Class][]*py.Class{},
	}
	in.Heap = heap.NewHeap(heapClient{in}, policy, min(budget, policy.GuardWork))
	in.slabs = slabsIn(in.Arena)
	return in
}

// heapClient answers the heap's questions.
type heapClient struct{ *Interp }

func (c heapClient) TestedAt() source.Span { return c.testedAt() }

func (c heapClient) InLibraryCall() (isCall bool) {
	if c.InLibrary() && c.Here() != nil {
		_, isCall = c.Here().Node.(*syntax.Call)
	}
	return isCall
}

func (c heapClient) Join(choice *py.Choice) py.Value { return c.Library.Join(choice) }

func (c heapClient) Dropping(value py.Value) {
	if c.Library.Matters(value) {
		c.NoteProgress()
	}
}

// Coarsens spares the models, whose few values are all of use.
func (c heapClient) Coarsens(guesses int) bool {
	return !c.frame.isLibrary && (guesses > c.Policy.Guesses || c.inCheapMode())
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

// Receiver returns the first argument of the method that is running, or nil.
func (in *Interp) Receiver() py.Value {
	if f := in.frame; f.Function != nil && f.Function.Syntax.Class != nil && len(f.Function.Syntax.Params) > 0 {
		return f.Slots[0]
	}
	return nil
}

// Here returns the place in the project that is running, or nil if there is none.
func (in *Interp) Here() *site.Site {
	f := in.frame
	if f.isLibrary || f.node == nil {
		return f.caller
	}
	if f.here == nil || f.here.Node != f.node {
		f.here = in.siteSlab.New()
		f.here.File, f.here.Node, f.here.Stmt, f.here.Caller = f.module.Syntax.File, f.node, f.stmt, f.caller
		if f.Function != nil {
			f.here.Function = f.Function.Syntax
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
	in.frame = &frame{Scope: py.Scope{Birth: in.Now()}, isLibrary: true, caller: at, below: outer, depth: outer.depth + 1}
	body()
	in.frame = outer
}

// InLibrary reports whether a library model, rather than the project, is running.
func (in *Interp) InLibrary() bool { return in.frame.isLibrary }

// ModelsDefine reports whether every model between the project's code and the running one defines a name.
// One that defines the other name answers for the model that called it too.
func (in *Interp) ModelsDefine(name, forCaller string) bool {
	var excused *py.Model
	for f := in.frame; f != nil && f.isLibrary; f = f.below {
		switch {
		case f.module == nil || f.module.Model == nil || f.module.Model == excused:
		case f.module.Model.Definitions[forCaller] != nil && f.below != nil && f.below.module != nil:
			excused = f.below.module.Model
			if excused == f.module.Model {
				excused = nil
			}
		case f.module.Model.Definitions[name] == nil:
			return false
		}
	}
	return true
}
