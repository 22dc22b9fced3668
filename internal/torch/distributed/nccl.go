package distributed

import (
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
	"gradvet/internal/settings"
)

// dropsGloo is the release from which a group that names no backend gets only the accelerator's.
var dropsGloo = settings.Version{Major: 2, Minor: 6}

// namesNCCL is the condition that a group which is made with this backend has no other than NCCL.
func (pg *Group) namesNCCL(backend py.Value) guard.Guard {
	return pg.In.Where(backend, func(backend py.Value) guard.Guard {
		switch backend.(type) {
		case string, *py.Option:
			return pg.In.Compare("==", backend, "nccl")
		case py.NoneType:
			return pg.Guards.Unless(pg.Host.HasGPU(), pg.Host.Below("torch", dropsGloo))
		}
		return guard.False
	})
}

// checkBackend(name, tensor, group) refuses a tensor that the default group's backend cannot send. Other groups may have their own.
func (pg *Group) checkBackend(call py.Args) py.Value {
	isDefault := pg.In.Where(call.At(2), func(group py.Value) guard.Guard { return guard.Of(group == py.None) })
	pg.facts.CheckNCCL(pg.Text(call.At(0)), call.At(1), pg.Guards.And(isDefault, pg.onlyNCCL))
	return py.None
}
