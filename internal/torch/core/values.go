package core

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/site"
)

// Unproven returns a new atom for a fact that later use may confirm.
func (c *Context) Unproven() guard.Guard { return c.Guards.New(guard.Atom{Kind: guard.Unproven}) }

// Class returns a class that a model defines.
func (c *Context) Class(dotted string) *py.Class {
	if c.classes[dotted] == nil {
		c.classes[dotted], _ = c.In.Installed(dotted).(*py.Class)
	}
	return c.classes[dotted]
}

// TensorClass is torch.Tensor.
func (c *Context) TensorClass() *py.Class { return c.keptClass(&c.tensorClass, "torch.Tensor") }

// ModuleClass is torch.nn.Module.
func (c *Context) ModuleClass() *py.Class { return c.keptClass(&c.moduleClass, "torch.nn.Module") }

// ParameterClass is torch.nn.Parameter.
func (c *Context) ParameterClass() *py.Class {
	return c.keptClass(&c.parameterClass, "torch.nn.Parameter")
}

// keptClass spares the look-up of a class that is needed all the time.
func (c *Context) keptClass(kept **py.Class, dotted string) *py.Class {
	if *kept == nil {
		*kept = c.Class(dotted)
	}
	return *kept
}

// Assign returns a condition after it was assigned on the current paths.
func (c *Context) Assign(old, assigned guard.Guard) guard.Guard {
	return c.Guards.If(c.In.Paths, assigned, old)
}

// Flag reads a boolean argument that may be missing or None.
func (c *Context) Flag(argument py.Value, fallback guard.Guard) guard.Guard {
	if argument == nil {
		return fallback
	}
	return c.In.Where(argument, func(argument py.Value) guard.Guard {
		if argument == py.None {
			return fallback
		}
		return c.In.Truth(argument)
	})
}

// Text reads a string argument; any other gives "".
func (c *Context) Text(argument py.Value) string {
	text, _ := c.In.Plain(argument).(string)
	return text
}

// SiteOf reads an argument that _torch.here made; any other gives nil.
func (c *Context) SiteOf(argument py.Value) *site.Site {
	at, _ := c.In.Plain(argument).(*site.Site)
	return at
}

// ItemsOf lists the items of a list, the values of a dict or the alternatives of a choice.
func (c *Context) ItemsOf(container py.Value) (items []py.Guarded) {
	if list := py.AsList(container); list != nil {
		return c.In.Live(list)
	}
	if choice, ok := container.(*py.Choice); ok {
		return choice.Alternatives
	}
	if d := py.AsDict(container); d != nil {
		for e := range c.In.Entries(d) {
			items = c.In.GuardedSlab.Append(items, py.Guarded{Guard: e.Guard, Value: e.Value})
		}
	}
	return items
}
