package eval

import (
	"slices"

	"gradvet/internal/guard"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// frame is one call of a function, or one run of a module's top level.
type frame struct {
	birth
	function  *Function
	module    *Module
	slots     []Value
	isLibrary bool
	// enclosing says that a function was defined in the frame, and may read it later.
	enclosing bool
	// class is the class whose body is running.
	class *Class

	caller *site.Site
	below  *frame
	depth  int
	stmt   syntax.Stmt
	node   syntax.Node
	here   *site.Site

	results  []Guarded
	returned guard.Guard
	loop     *loopExits
	consume  func(Value)
}

// newFrame prepares a call from the current frame.
func (in *Interp) newFrame(function *Function) *frame {
	f := in.spareFrame
	if f == nil {
		f = &frame{}
	}
	in.spareFrame = f.below
	count := function.Syntax.Code().Slots
	slots := slices.Grow(f.slots[:0], count)[:count]
	clear(slots)
	*f = frame{
		birth: in.now(), function: function, module: function.Module, isLibrary: function.Module.IsModel,
		slots: slots, results: f.results[:0], caller: in.Here(), below: in.frame, depth: in.frame.depth + 1,
	}
	return f
}

// retire lets a later call use a frame that has returned.
func (in *Interp) retire(f *frame) {
	if !f.enclosing {
		f.below, in.spareFrame = in.spareFrame, f
	}
}
