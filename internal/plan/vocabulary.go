package plan

import (
	"slices"
	"strings"

	"gradvet/internal/project"
	"gradvet/internal/python/summary"
	"gradvet/internal/python/syntax"
)

// The names here are those of PyTorch's and the frameworks' interfaces, never of a project.
var (
	backwardMethods = []string{"backward", "manual_backward"}
	collectives     = []string{"broadcast", "all_reduce", "all_gather"}
	// hooks are the methods that a framework calls for a loss.
	hooks = []string{"training_step", "compute_loss"}
	// trainingCalls start a framework's loop, or prepare a step, in code whose backward may lie behind a call that no name shows.
	trainingCalls = []string{
		"train", "fit", "LightningCLI", "build_runner", "EpochBasedRunner", "IterBasedRunner", "train_detector", "train_segmentor", "train_model",
		"zero_grad", "SGD", "Adam", "AdamW", "RMSprop", "DistributedDataParallel",
	}
	// libraryMethods are methods of Python's and PyTorch's own objects, so a call of one says nothing of the project's method of that name.
	libraryMethods = []string{
		"forward", "step", "eval", "apply", "to", "load_state_dict", "state_dict", "sample", "norm", "run", "start", "close", "load", "save",
		"update", "get", "add", "append", "pop", "copy", "reset", "process", "setup", "call", "init",
	}
	// lookupCalls find code by a string.
	lookupCalls = []string{"import_module", "__import__", "run_module", "run_path", "instantiate", "build_from_cfg"}
	// setUpNames stand in the calls with which a module prepares itself for being imported.
	setUpNames = []string{"warnings", "logging", "path", "fx", "update", "append", "extend"}

	lookupWords     = project.Words(lookupCalls...)
	backwardWords   = project.Words(append([]string{"grad"}, backwardMethods...)...)
	collectiveWords = project.Words(collectives...)
	hookWords       = project.Words(hooks...)
	trainingWords   = project.Words(slices.Concat(trainingCalls, backwardMethods, []string{"autograd"})...)
)

// IsBackward reports whether a call computes gradients.
func IsBackward(call *syntax.Call) bool {
	callee, ok := call.Callee.(*syntax.Attribute)
	return ok && (slices.Contains(backwardMethods, callee.Name) || callee.Name == "grad" && summary.LastName(callee.Object) == "autograd")
}

// startsTraining reports whether code trains by a call of its own.
func startsTraining(s *summary.Summary) bool {
	return s.Calls.HasAny(backwardMethods...) || s.Calls.HasAny(trainingCalls...) ||
		s.Calls.Has("grad") && (s.AttributesRead.Has("autograd") || s.GlobalsRead.Has("autograd"))
}

// IsHook reports whether a function has the name of a framework's hook for the loss.
func IsHook(function *syntax.Function) bool {
	return function.Class != nil && slices.Contains(hooks, function.Name)
}

// isCalledImplicitly reports whether calls by name miss the callers of a method, or find far more.
func isCalledImplicitly(method string) bool {
	return strings.HasPrefix(method, "__") || slices.Contains(libraryMethods, method) || slices.Contains(hooks, method)
}

// isAutogradMethod recognises the static methods of a torch.autograd.Function, whose backward is part of another's.
func isAutogradMethod(function *syntax.Function) bool {
	if function.Class == nil || function.Name != "forward" && function.Name != "backward" {
		return false
	}
	return slices.ContainsFunc(function.Class.Body, func(member syntax.Stmt) bool {
		definition, ok := member.(*syntax.FunctionDef)
		return ok && definition.Function == function &&
			slices.ContainsFunc(definition.Decorators, func(e syntax.Expr) bool { return summary.LastName(e) == "staticmethod" })
	}) || slices.ContainsFunc(function.Class.Bases, func(base syntax.Arg) bool { return summary.LastName(base.Value) == "Function" })
}
