// Package precision holds every limit that trades precision for time, and the record of what was lost to one.
//
// Limits count steps of the interpreter and operations on guards, never time, so results are the same on every
// machine. Effort is the two together, weighted by what they cost.
package precision

import "math"

// Unlimited turns a limit off.
const Unlimited = math.MaxInt32

// Effort weighs steps and guard operations by their cost.
func Effort(steps, guardOperations int) int { return steps + 6*guardOperations }

// Policy is one setting of every limit.
type Policy struct {
	Values
	Loops
	Calls
	Runs
	Graphs
}

// Values bounds what one value, or one condition, may hang on.
type Values struct {
	// Alternatives is the widest choice. Each operation on a value runs once for each alternative.
	Alternatives int
	// DataAlternatives is the widest choice of plain data that hangs on undecided tests. No finding can rest on more.
	DataAlternatives int
	// Guesses is the most undecided tests that a condition, or plain data, may hang on before it is merely unknown.
	Guesses int
}

// Loops decides which passes of a loop run.
type Loops struct {
	// Short is the longest counted loop that runs in full whatever it does.
	Short int
	// Exact is the longest that runs in full if it is cheap, or indexes by its variable: a sample would leave items untouched.
	Exact int
	// Cheap is the most effort that a whole loop may take and count as cheap.
	Cheap int
	// CostlyPass is the number of steps from which a loop gets no more passes than it must.
	CostlyPass int
	// IdlePass is the effort from which a first pass that did nothing of note stands for the whole loop.
	IdlePass int
	// Idle is the effort after which a loop that does nothing of note skips to its last pass.
	Idle int
	// CyclesPerList bounds the passes over a known list when each holds a whole cycle, such as a training step.
	CyclesPerList int
	// ExactCycles is the number of cycles after which a large program's short loops are sampled too.
	ExactCycles int
	// UpdatesPerList bounds the costly passes that write to each item of a list alike, as an optimizer does.
	UpdatesPerList int
	// Block is the number of steps from which a constructor's loop is taken to repeat a whole block of layers.
	Block int
	// LargeRun is the number of steps from which a run builds only a sample of such blocks, indexed or not.
	LargeRun int
	// While bounds the passes of a while loop whose test stays decided.
	While int
}

// Calls decides which calls are followed, and how closely.
type Calls struct {
	// Recursion bounds the calls of one function that run at once; UndecidedRecursion those that only an unknown test led to.
	Recursion, UndecidedRecursion int
	// CheapMode is the guard work after which a call that has done nothing of note keeps no plain data apart by undecided tests.
	CheapMode int
	// IdleCall is the guard work after which such a call is abandoned.
	IdleCall int
	// IdleDetour is the guard work after which it is abandoned even if the names that it calls may lead to the goal.
	IdleDetour int
	// UnwatchedCall is the number of steps after which a call without gradients, such as an evaluation, is abandoned.
	// It would leave the next training step no budget.
	UnwatchedCall int
	// CallShare is the percentage of a run's budget after which any call that does not lead to the goal is abandoned.
	CallShare int
	// IdleCalls is how often a function that went into cheap mode, and gave nothing of note, is entered again.
	IdleCalls int
}

// Runs bounds whole runs.
type Runs struct {
	// GuardWork is the most operations on guards in any run.
	GuardWork int
	// SettingsShare is the percentage of a run's steps, and two thirds of that of its guard work, after which changed settings are dropped.
	// It is half as much again once a backward has run.
	SettingsShare int
}

// Default returns the limits that gradvet runs with.
func Default() *Policy {
	return &Policy{
		Values: Values{Alternatives: 10, DataAlternatives: 2, Guesses: 4},
		Loops: Loops{
			Short: 4, Exact: 32, Cheap: 600, CostlyPass: 4000, IdlePass: 600, Idle: 12_000,
			CyclesPerList: 8, ExactCycles: 8, UpdatesPerList: 4, Block: 150, LargeRun: 12_000, While: 24,
		},
		Calls:  Calls{Recursion: 10, UndecidedRecursion: 2, CheapMode: 400, IdleCall: 6000, IdleDetour: 20_000, UnwatchedCall: 16_000, CallShare: 30, IdleCalls: 4},
		Runs:   Runs{GuardWork: 240_000, SettingsShare: 50},
		Graphs: defaultGraphs(),
	}
}
