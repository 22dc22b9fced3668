package event

import "gradvet/internal/guard"

// The collectives that DDP and FSDP run by themselves.
const (
	WrapCollective     = "the construction of a DDP model"
	ForwardCollective  = "the forward of a DDP model with buffers"
	BackwardCollective = "the backward of a DDP model"

	ShardedBackwardCollective = "the backward of a sharded model"
)

// Collective is a call that every process of the job must make.
type Collective struct {
	Moment
	// Name is that of a function of torch.distributed, or one of the constants.
	Name string
}

// WeightsExchanged is a collective of the project's own on what may be parameters or their gradients.
type WeightsExchanged struct{ Moment }

// RankTest is an if statement whose condition depends on the rank.
type RankTest struct{ Moment }

// Exit is a break, a continue, a return or a loop's failed test, on some paths of a distributed job.
type Exit struct {
	Moment
	// Stops says that the program ends instead.
	Stops bool
}

// WrapperAttribute is a read of an attribute that a parallel wrapper does not have.
type WrapperAttribute struct {
	Moment
	Class, Name string
	Wrapped     Moment
	// Framework names the library that made the wrapper, if one did.
	Framework string
}

// Gather is a tensor that requires grad, under the guard, going through a gather without a backward.
type Gather struct {
	Moment
	Name string
	// Input holds the nodes that made the tensor.
	Input []Edge
	// GradEnabled says that grad mode may be on.
	GradEnabled bool
}

// Gathered is a value that is computed from the result of a gather.
type Gathered struct {
	// Guard holds the paths on which the loss is that value.
	Guard  guard.Guard
	Gather *Gather
	// Use is the first operation on the result, if there is one.
	Use *Operation
	// IsTerm says that a value made only from the result was added to one with a graph.
	IsTerm bool
}
