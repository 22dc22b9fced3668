package explain

import (
	"slices"
	"strings"

	"gradvet/internal/finding"
	"gradvet/internal/source"
)

// The weights of the clues. Frames outweigh the message, and both outweigh a finding's own doubt.
const (
	raisingCallWeight = 12
	outerCallWeight   = 4
	traceStepWeight   = 2
	strongClue        = 10
	weakClue          = 4
)

// judge compares findings with one crash.
type judge struct {
	*crash
	placed []placed
}

// shown grades the frame that best shows a place.
func (j judge) shown(at source.Span) (best int) {
	for _, p := range j.placed {
		best = max(best, p.shows(at))
	}
	return best
}

func (j judge) enters(file *source.File) bool {
	return slices.ContainsFunc(j.placed, func(p placed) bool { return p.file.Abs == file.Abs })
}

// confirms reports whether the log has the very call at which a finding says that the job fails.
func (j judge) confirms(found finding.Finding) bool {
	stack := found.Evidence.Stack
	return len(stack) > 0 && j.shown(stack[len(stack)-1]) > notShown
}

func (k *kind) isPredictedBy(found finding.Finding) bool {
	return kindOf(found.Predicts) == k || slices.Contains(k.rules, found.Rule)
}

// weigh says how well a finding explains the crash, and whether it can at all.
func (j judge) weigh(found finding.Finding) (weight int, possible bool) {
	if !j.kind.isPredictedBy(found) || j.framesContradict(found) {
		return 0, false
	}
	weight, possible = j.weighMessage(found)
	return weight + j.weighFrames(found) - min(found.Evidence.Doubt, strongClue-1), possible
}

func (j judge) weighFrames(found finding.Finding) (weight int) {
	stack := found.Evidence.Stack
	for i, at := range stack {
		switch grade := j.shown(at); {
		case i == len(stack)-1:
			weight += raisingCallWeight * grade
		case grade > notShown:
			weight += outerCallWeight * grade
		case len(j.placed) > 0:
			weight -= outerCallWeight
		}
	}
	if len(stack) > 0 && !j.confirms(found) {
		weight += weakClue * j.remnants(stack[len(stack)-1])
	}
	// Anomaly mode prints the forward too, and a checkpoint runs it again.
	for _, step := range found.Trace {
		if !slices.Contains(stack, step.At) && j.shown(step.At) >= sameCode {
			weight += traceStepWeight
		}
	}
	return weight + weakClue*oneIf(j.enters(found.At.File))
}

// remnants counts what is left of a call's frame: its code, and its path.
func (j judge) remnants(call source.Span) int {
	code, _, _ := strings.Cut(call.Text(), "\n")
	return oneIf(strings.Contains(j.text, fold(code))) + oneIf(strings.Contains(j.text, fold(call.File.Path)))
}

// framesContradict reports whether the job was plainly somewhere else than a finding needs it to be.
func (j judge) framesContradict(found finding.Finding) bool {
	stack := found.Evidence.Stack
	if len(stack) == 0 {
		return false
	}
	if len(j.placed) == 0 {
		return !j.kind.anywhere && j.ranOtherCode(stack[len(stack)-1])
	}
	// Frames may be lost, so only one that is there, and off the finding's way, speaks against it.
	strays := slices.ContainsFunc(j.placed, func(p placed) bool {
		return !slices.ContainsFunc(stack, func(at source.Span) bool { return p.shows(at) > notShown })
	})
	switch {
	case !strays:
		return false
	case j.kind.anywhere || j.awaits():
		return !slices.ContainsFunc(stack, func(at source.Span) bool { return j.enters(at.File) })
	}
	// The fault lies in a caller, and the log has no frame in that file.
	absent := !j.enters(found.At.File) && slices.ContainsFunc(stack, func(at source.Span) bool { return at.File == found.At.File })
	return absent || !j.confirms(found) && !j.tookThePlaceOf(stack[len(stack)-1])
}

// ranOtherCode reports whether the log has frames of its author's own, and none is a call from a renamed copy of a file.
func (j judge) ranOtherCode(call source.Span) bool {
	own := slices.DeleteFunc(slices.Clone(j.frames), func(f frame) bool { return !f.isOwn() || f.code == "" })
	if len(own) == 0 || j.remnants(call) == 2 {
		return false
	}
	file, line := newListing(call.File), call.File.Position(call.Start).Line
	return !slices.ContainsFunc(own, func(f frame) bool { return file.inFunction(f, line) && strings.HasPrefix(f.code, file.code[line]) })
}

// tookThePlaceOf reports whether a frame in a call's function may stand for the call: its code
// has since been edited, or it is the backward of another branch, such as that for mixed precision.
func (j judge) tookThePlaceOf(call source.Span) bool {
	line := call.File.Position(call.Start).Line
	return slices.ContainsFunc(j.placed, func(p placed) bool {
		switch {
		case p.file.Abs != call.File.Abs || !p.file.inFunction(p.frame, line):
			return false
		case p.quoted == 0:
			return p.code != ""
		}
		return strings.Contains(p.file.code[p.quoted], "backward") && p.file.areAlternatives(p.quoted, line)
	})
}

func (j judge) weighMessage(found finding.Finding) (weight int, possible bool) {
	switch j.kind {
	case changedInPlace:
		return j.tensor.weigh(found)
	case leafInPlace:
		byCollective := found.Rule == "collective-on-parameter"
		return weakClue * oneIf(j.ofView == strings.Contains(found.Predicts, viewOfLeaf)), byCollective || !j.inCollective()
	case readyTwice:
		if j.passesThrough("torch/autograd/__init__.py") && j.inCheckpoint() == (found.Rule == "ddp-reentrant-checkpoint") {
			weight = strongClue
		}
	case secondBackward:
		weight = weakClue * oneIf(j.inCheckpoint() && strings.Contains(found.Message, "checkpoint"))
	case differentDevices, refusedDType, unfitShapes:
		weight = j.refusal.weigh(j.kind, found)
	case viewInPlace:
		weight = strongClue * oneIf(j.isOfNode(found.Evidence.Node))
	case outOfMemory:
		// Memory runs out anywhere, but only in the job that keeps the graphs.
		return 0, len(j.placed) == 0 || j.enters(found.At.File) ||
			slices.ContainsFunc(found.Trace, func(step finding.Step) bool { return j.enters(step.At.File) })
	case wrapperAttribute:
		return 0, strings.Contains(fold(found.Predicts+found.Message+found.At.Text()), j.attribute)
	}
	return weight + strongClue*oneIf(j.names(found.Evidence.Parameter)), true
}

// isOfNode reports whether the message calls a view an output of the node.
func (c *crash) isOfNode(node string) bool {
	return node != "" && strings.Contains(c.text, fold("of "+nodeName(node)))
}

// names compares the ends of parameters' names, since wrappers and parents add to their starts.
func (c *crash) names(parameter string) bool {
	own := fold(parameter)
	return own != "" && slices.ContainsFunc(c.parameters, func(logged string) bool {
		return logged != "" && (strings.HasSuffix(logged, own) || strings.HasSuffix(own, logged))
	})
}

// views are the nodes through which a layer may save a weight.
var views = []string{"T", "AsStrided", "Transpose", "Permute", "View", "Expand", "Slice", "Select", "Squeeze", "Unsqueeze", "ReshapeAlias", "Alias"}

// weigh asks whether the tensor can be the one that a finding says is overwritten: a weight, a buffer or a result.
func (t *tensor) weigh(found finding.Finding) (weight int, possible bool) {
	if t == nil {
		return 0, true
	}
	isView := slices.Contains(views, t.node)
	isDiscrete := slices.Contains([]string{"Bool", "Byte", "Char", "Short", "Int", "Long"}, t.element)
	weight = t.weighShape(found)
	switch found.Rule {
	case "step-before-backward", "stale-graph":
		// Initialising a weight has already raised its version.
		return weight + strongClue*oneIf(isView) + weakClue*oneIf(!t.neverWritten), !isDiscrete && (t.node == "" || isView)
	case "ddp-buffer-rebroadcast":
		return weight + strongClue*oneIf(!t.neverWritten && (isDiscrete || len(t.shape) == 1)), t.node == ""
	}
	weight += weakClue * oneIf(t.neverWritten)
	switch nodeName(found.Evidence.Node) {
	case "":
		return weight, true
	case t.node:
		return weight + 2*strongClue, true
	}
	// A saved output is always named after the node that saved it, but a composite operation may hide another.
	return weight - strongClue, !isDiscrete
}

var number = pattern(`\b\d+\b`)

// weighShape breaks ties: a saved tensor's sizes are not logged, but they are often written in the file that uses them.
func (t *tensor) weighShape(found finding.Finding) int {
	written := number().FindAllString(found.At.File.Text, -1)
	return 2 * oneIf(len(t.shape) > 0 && !slices.ContainsFunc(t.shape, func(size string) bool { return size != "1" && !slices.Contains(written, size) }))
}
