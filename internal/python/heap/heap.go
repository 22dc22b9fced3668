// Package heap keeps one state for all the paths of a run. Each write happens under a guard and keeps the old value
// for the other paths, and the same question about an unknown always gets the same answer. It knows no syntax.
package heap

import (
	"gradvet/internal/guard"
	"gradvet/internal/precision"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
	"gradvet/internal/slab"
	"gradvet/internal/source"
)

// Client is the interpreter, as the heap sees it.
type Client interface {
	// Here returns the place in the project that is running, or nil; TestedAt the text of the test that it makes.
	Here() *site.Site
	TestedAt() source.Span
	// InLibraryCall reports whether a library runs because the project calls it. Indexing one of its containers only picks an item.
	InLibraryCall() bool
	// Spend charges work to the run.
	Spend(steps int)
	// Dropping is told of a value that a write replaces.
	Dropping(value py.Value)
	// Join may stand one value in for a Choice that grew too wide.
	Join(choice *py.Choice) py.Value
	// Coarsens reports whether plain data that hangs on so many undecided tests is to become unknown.
	Coarsens(guesses int) bool
}

// Heap is the state of a run's objects on all of its paths, and the paths on which code is running.
type Heap struct {
	Guards *guard.Table
	Policy *precision.Policy
	// OnPut, if set, is told of each write to a dict or to a module's globals, and returns what to store.
	OnPut  func(d *py.Dict, key, value py.Value) py.Value
	client Client

	// Paths is the condition under which the current code runs; Raised holds the paths that wait for an exception's handler.
	Paths, Raised guard.Guard
	// InPass is the current pass of the innermost loop, or nil.
	InPass  *site.Pass
	clock   int
	Journal journal
	// Importing is positive while a module's top level runs for an import.
	Importing int
	// Building is positive in constructors and the like, where a loop's index shapes a structure and is not a schedule.
	Building int
	// UnknownContexts counts the open `with` blocks whose managers are unknown.
	UnknownContexts int

	// Tests and Memos hold the answers to questions about unknowns.
	Tests      map[TestKey]guard.Guard
	Memos      map[TestKey]py.Value
	thresholds map[py.Value][]threshold
	// options lists the string settings; selected holds the values that Select gave some.
	options  []*py.Option
	selected map[string]string
	// SelectedAt holds the places of those settings.
	SelectedAt []source.Span
	// ExactCounts lists the counters that are exact until the first pass of a sampled loop ends.
	ExactCounts []*py.Number
	// Remainders counts the tests of a loop's schedule.
	Remainders int
	compared   map[*py.Symbol][]*py.Number

	// Arena holds most of the run's objects.
	Arena       *slab.Arena
	symbolSlab  *slab.Of[py.Symbol]
	answerSlab  *slab.Of[py.Answer]
	lossSlab    *slab.Of[precision.Loss]
	choiceSlab  *slab.Of[py.Choice]
	listSlab    *slab.Of[py.List]
	DictSlab    *slab.Of[py.Dict]
	entrySlab   *slab.Of[py.Slot]
	GuardedSlab *slab.Of[py.Guarded]
}

// NewHeap returns an empty heap, whose guards may cost so many operations.
func NewHeap(client Client, policy *precision.Policy, guardWork int) Heap {
	guards, arena := guard.NewTable(), slab.NewArena()
	guards.Limit(guardWork)
	return Heap{
		Guards: guards, Policy: policy, client: client, Paths: guard.True,
		Tests: map[TestKey]guard.Guard{}, Memos: map[TestKey]py.Value{}, thresholds: map[py.Value][]threshold{},
		Arena: arena, symbolSlab: slab.In[py.Symbol](arena), answerSlab: slab.In[py.Answer](arena), lossSlab: slab.In[precision.Loss](arena),
		choiceSlab: slab.In[py.Choice](arena), listSlab: slab.In[py.List](arena), DictSlab: slab.In[py.Dict](arena),
		entrySlab: slab.In[py.Slot](arena), GuardedSlab: slab.In[py.Guarded](arena),
	}
}

// Release ends the use of the run's values, sites, events and guards, and leaves their memory to another run.
func (h *Heap) Release() {
	h.Guards.Release()
	h.Arena.Release()
}
