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
func (c *Context) NoteUnknownMethod(name string) {
	switch {
	case slices.Contains(watchedMethods, name):
		c.Log.Add(&event.Unfollowed{Moment: c.Now(), Method: name})
	case strings.Contains(name, "zero_") && strings.HasPrefix(name, "_foreach"):
		c.Log.Add(&event.Unfollowed{Moment: c.Now(), Method: "zero_grad"})
	case strings.HasPrefix(name, "register_") && (strings.Contains(name, "_step_") || strings.Contains(name, "_accumulate_")):
		c.Log.Add(&event.Unfollowed{Moment: c.Now(), Lasting: true})
	}
}

// NoteCallback logs a function of the project that unseen code may call.
func (c *Context) NoteCallback(callback py.Value) {
	if _, isClass := callback.(*py.Class); isClass {
		return
	}
	if function, _ := py.Underlying(callback); function != nil && !function.Module.IsModel {
		c.Log.Add(&event.Callback{Definition: &site.Site{File: function.Body().File, Node: function.Syntax, Function: function.Syntax}})
	}
}
