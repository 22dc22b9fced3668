package core

import (
	"gradvet/internal/event"
	"gradvet/internal/python/py"
)

// Natives are the package's functions, by the name that a program or a model calls.
var Natives = map[string]Native[*Context]{
	// unfollowed(method) stands for a library's code that may call the method at any later time.
	"_torch.unfollowed": func(c *Context, call py.Args) py.Value {
		c.Log.Add(&event.Unfollowed{Moment: c.Now(), Method: c.Text(call.At(0)), Lasting: true})
		return py.None
	},
	"_torch.call_later": func(c *Context, call py.Args) py.Value {
		c.NoteCallback(call.At(0))
		return py.None
	},
	// A value that is not a constant may be another at each call.
	"_torch.constant_or_unknown": func(c *Context, call py.Args) py.Value {
		if py.IsConstant(call.At(0)) {
			return call.At(0)
		}
		return c.In.Unknown()
	},
	"_torch.expect_failure": func(c *Context, call py.Args) py.Value {
		change, _ := call.At(0).(int64)
		c.expectedErrors += int(change)
		return py.None
	},
	"_torch.here": func(c *Context, _ py.Args) py.Value { return c.In.Here() },
}
