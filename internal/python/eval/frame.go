package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// frame is one call of a function, or one run of a module's top level.
type frame struct {
	py.Scope
	module    *py.Module
	isLibrary bool
	// enclosing says that a function was defined in the frame, and may read it later.
	enclosing bool
	// class is the class whose body is running.
	class *py.Class

	caller *site.Site
	below  *frame
	depth  int
	stmt   syntax.Stmt
	node   syntax.Node
	here   *site.Site

	// began is the cost of the run when the call started, plus that of the calls in it that were abandoned.
	began cost
	// beganAt is the number of steps at that time.
	beganAt int
	// abandonable says that the frame is a plain call of a function of the project.
	abandonable bool
	// unwatched says that the call began while the library had nothing to watch.
	unwatched bool
	results   []py.Guarded
	returned  guard.Guard
	loop      *loopExits
	// consume is called by a generator's yield; pulled is its coroutine, if it runs as one.
	consume func(py.Value)
	pulled  *coroutine
	// sharesSlots says that the frame is that of a generator expression.
	sharesSlots bool
}

// newFrame prepares a call from the current frame.
func (in *Interp) newFrame(function *py.Function) *frame {
	f := in.spareFrame
	if f == nil {
		f = &frame{}
	}
	in.spareFrame = f.below
	count := function.Syntax.Code().Slots
	slots := slices.Grow(f.Slots[:0], count)[:count]
	clear(slots)
	results := f.results[:0]
	// A literal would be built on the stack and then copied.
	*f = frame{}
	f.Birth, f.Function, f.Slots, f.module, f.isLibrary = in.Now(), function, slots, function.Module, function.Module.IsModel
	f.began, f.beganAt, f.results, f.caller, f.below, f.depth = in.cost(), in.steps, results, in.Here(), in.frame, in.frame.depth+1
	return f
}

// retire lets a later call use a frame that has returned.
func (in *Interp) retire(f *frame) {
	if !f.enclosing {
		f.below, in.spareFrame = in.spareFrame, f
	}
}
