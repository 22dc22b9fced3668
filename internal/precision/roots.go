package precision

// The budgets of roots, in steps.
const (
	// TrainingScriptSteps is for a script that can lead to a training step, and for a notebook.
	TrainingScriptSteps = 400_000
	// RootSteps is for any other script, and for a function with a made-up caller.
	RootSteps = 60_000
	// TestSteps is for a function of a test file, whose findings are only speculative.
	TestSteps = 20_000
	// ModuleSteps is for a module that is trained on its own.
	ModuleSteps = 30_000
	// SpareShare is the part of its budget, as one in so many, after which a run gets no more of a framework's rounds than it must.
	SpareShare = 16
	// VariantSteps is what all the launches of one script may take together, judging by its first.
	VariantSteps = 160_000
)

// The limits on the callers that are tried for a function whose backward no script reaches.
const (
	// CallerLevels is how far up they are sought.
	CallerLevels = 2
	// CallersPerName bounds those of one function.
	CallersPerName = 12
	// CallersPerTest is what a test counts as, since tests call a helper in many like ways.
	CallersPerTest = 4
)

// GuessedCalls is the most links on a way to a training step that may rest on a method's name alone.
// With more, nearly all of a large project seems to lead to one.
const GuessedCalls = 2

// The budgets, in steps, for seeking the launch, file or setting under which a script reaches some code.
const (
	// StepSearchBudget is for the training steps that no script has reached.
	StepSearchBudget = 200_000
	// FindingSearchBudget is for the findings that only a made-up caller has shown.
	FindingSearchBudget = 600_000
	// TriesPerTarget bounds the runs for one step or finding.
	TriesPerTarget = 8
)
