package precision

// Graphs bounds the work of the model of PyTorch.
type Graphs struct {
	// ViewBases is the most tensors that one view may show. Beyond it the result is a copy, and a write through it is missed.
	ViewBases int
	// Nesting is how deep containers are searched for tensors. A container may hold itself.
	Nesting int
	// StoredItems is how many items of a container are looked at when it is merely stored or converted.
	StoredItems int
	// Failures bounds what one backward logs: the rest would repeat the causes.
	Failures int
	// NodeRuns is how many backwards a node remembers. Each later one is checked against all of those.
	NodeRuns int
	// Recomputations is how deep reentrant checkpoints are followed within each other. Each level runs all inner ones again.
	Recomputations int
	// HelperCalls is how many calls deep a custom function's backward is searched for what it does. Helpers may recurse.
	HelperCalls int
	// ReducerUses is how many gradients of one parameter DDP's reducer compares, in pairs.
	ReducerUses int
	// Cases is how many devices, dtypes or shapes one tensor can have, by path. Twice as many are kept for the shipped settings.
	Cases int
	// InferenceWork is the guard work after which all devices, dtypes and shapes are unknown, so that the other rules keep their budget.
	InferenceWork int
	// RuleRuns is how many combinations of its operands' cases one operation is inferred for.
	RuleRuns int
}

// DescribedItems is how many items of a container a hover looks at.
const DescribedItems = 256

func defaultGraphs() Graphs {
	return Graphs{ViewBases: 12, Nesting: 4, StoredItems: 8, Failures: 24, NodeRuns: 8, Recomputations: 3, HelperCalls: 2, ReducerUses: 6, Cases: 3, InferenceWork: 12_000, RuleRuns: 8}
}
