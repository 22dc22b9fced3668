package core

import (
	"slices"
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
)

// watchedMethods are those whose absence a rule reports.
var watchedMethods = []string{"zero_grad", "step", "train", "set_epoch", "unscale_", "update"}

// NoteUnknownMethod logs a call of a method of something unknown, if it may be one that a rule misses.
// It returns the event, which can reach anything, or nil.
func (c *Context) NoteUnknownMethod(name string) *event.Unfollowed {
	var call *event.Unfollowed
	switch {
	case slices.Contains(watchedMethods, name):
		call = &event.Unfollowed{Method: name}
	case strings.Contains(name, "zero_") && strings.HasPrefix(name, "_foreach"):
		call = &event.Unfollowed{Method: "zero_grad"}
	case strings.HasPrefix(name, "register_") && (strings.Contains(name, "_step_") || strings.Contains(name, "_accumulate_")):
		call = &event.Unfollowed{Lasting: true}
	default:
		return nil
	}
	call.Moment = c.Now()
	c.Log.Add(call)
	return call
}

// NoteCallback logs a function of the project that unseen code may call.
func (c *Context) NoteCallback(callback py.Value) {
	if _, isClass := callback.(*py.Class); isClass {
		return
	}
	if function, _ := py.Underlying(callback); function != nil && !function.Module.IsModel {
		c.Log.Add(&event.Callback{Guard: c.In.Paths, Definition: &site.Site{File: function.Body().File, Node: function.Syntax, Function: function.Syntax}})
	}
}
