package core

import (
	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/python/syntax"
	"gradvet/internal/site"
)

// Now returns the present moment, and advances the clock.
func (c *Context) Now() event.Moment {
	return event.Moment{Guard: c.In.Paths, Site: c.In.Here(), Pass: c.In.InPass, Clock: c.In.Tick()}
}

// NewOperation describes an operation that runs now. Node is the class of its autograd node, or empty.
func (c *Context) NewOperation(name, node string) *event.Operation {
	op := c.OperationSlab.New()
	op.Moment, op.Name, op.Node = c.Now(), name, node
	if c.In.InLibrary() {
		op.Layer = c.Layer
	}
	return op
}

// ExpectsError reports whether the program means the running code to raise, as a test or a tutorial may.
func (c *Context) ExpectsError() bool { return c.expectedErrors != 0 || c.In.Provokes("RuntimeError") }

// LogFailure logs an event that predicts an exception, if its guard can hold.
func (c *Context) LogFailure(g guard.Guard, failure any) {
	if c.Guards.Possible(g) && !c.ExpectsError() {
		c.Log.Add(failure)
	}
}

// PlaceStore gives a store the running statement as its place.
func (c *Context) PlaceStore(store site.Store) *site.Store {
	at := *c.In.Here()
	if _, inLoopHeader := at.Stmt.(*syntax.For); !inLoopHeader {
		at.Node = at.Stmt
	}
	store.At = &at
	return &store
}

// Alternatives copies guarded values for an event.
func Alternatives(values []py.Guarded) []event.Alternative {
	copied := make([]event.Alternative, len(values))
	for i, v := range values {
		copied[i] = event.Alternative{Guard: v.Guard, Value: v.Value}
	}
	return copied
}
