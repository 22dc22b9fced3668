package nn

import (
	"strings"

	"gradvet/internal/event"
	"gradvet/internal/guard"
	"gradvet/internal/python/py"
)

// dependsOnMode reports whether a library's layer has dropout or running statistics.
func (st *State) dependsOnMode(layer *py.Instance) bool {
	if !layer.Class.Has("_depends_on_mode") {
		return false
	}
	rate := st.In.Plain(st.In.Get(layer.Attrs, "p"))
	return rate != 0.0 && rate != int64(0) && st.In.Get(layer.Attrs, "track_running_stats") != false
}

// noteCall is told of each finished call of a module.
func (st *State) noteCall(module *py.Instance, output py.Value) {
	if st.In.Building == 0 && st.Log.Wants(event.Stores) {
		st.Log.Add(&event.ModelCalled{Clock: st.In.Tick(), InEvalMode: st.In.Get(module.Attrs, "training") == false})
	}
	if st.Log.Wants(event.Modes) && module.Class.Module.IsModel && st.dependsOnMode(module) {
		st.noteMode(module, module.Class.Name, st.In.Truth(st.In.Attr(module, "training")), output)
	}
}

// NoteFunction is told of each finished call of a function of torch. It notices dropout that takes the mode of the running module.
func (st *State) NoteFunction(name string, call py.Args, output py.Value) {
	if st.Running == nil || st.In.InLibrary() || !st.Log.Wants(event.Modes) || !strings.HasPrefix(name, "torch.nn.functional.dropout") {
		return
	}
	if training := call.Get(2, "training"); training != nil {
		if mode := st.In.Truth(training); mode == st.In.Truth(st.In.Attr(st.Running, "training")) {
			st.noteMode(st.Running, "dropout", mode, output)
		}
	}
}

func (st *State) noteMode(module *py.Instance, layer string, training guard.Guard, output py.Value) {
	used := &event.ModeUsed{Moment: st.Now(), Module: module, Layer: layer, Training: training, GradEnabled: st.tensors.GradEnabled}
	if training != guard.True {
		used.Output = st.tensors.Producers(st.tensors.KnownContents(output))
	}
	st.usesMode[module] = true
	st.Log.Add(used)
}

// setMode is Module.train(mode), which goes through the children's own train methods.
func (st *State) setMode(call py.Args) py.Value {
	var mode py.Value = true
	if given := call.Get(1, "mode"); given != nil {
		mode = given
	}
	st.In.Each(call.At(0), func(module py.Value) {
		if instance, ok := module.(*py.Instance); ok {
			st.In.Put(instance.Attrs, "training", mode)
		}
	})
	if st.modeCall == nil {
		st.modeCall = new(st.Now())
		defer func() { st.modeCall = nil }()
	}
	module, _ := call.At(0).(*py.Instance)
	if training := st.In.Truth(mode); st.usesMode[module] {
		st.Log.Add(&event.ModeSet{Guard: st.In.Paths, Module: module, Training: training, Call: st.modeCall})
	}
	for _, child := range st.Members(call.At(0), children, false) {
		st.In.Under(child.Guard, func() { st.In.CallMethod(child.Value, "train", py.Positional(mode)) })
	}
	return call.At(0)
}

// savedModes holds the value of `training` for each module of a tree.
type savedModes struct{ modules []savedMode }

type savedMode struct {
	guard    guard.Guard
	module   *py.Instance
	training py.Value
}

// saveModes(module) notes the mode of each module in it. A loop in a model could be sampled, and miss some.
func (st *State) saveModes(call py.Args) py.Value {
	saved := &savedModes{}
	for _, m := range st.Members(call.At(0), Modules, true) {
		if module, ok := m.Value.(*py.Instance); ok {
			saved.modules = append(saved.modules, savedMode{m.Guard, module, st.In.Attr(module, "training")})
		}
	}
	return saved
}

// restoreModes(saved) sets those modes again, without calling train.
func (st *State) restoreModes(call py.Args) py.Value {
	now := st.Now()
	st.In.Each(call.At(0), func(v py.Value) {
		saved, ok := v.(*savedModes)
		if !ok {
			return
		}
		for _, m := range saved.modules {
			st.In.Under(m.guard, func() {
				st.In.Put(m.module.Attrs, "training", m.training)
				if st.usesMode[m.module] {
					st.Log.Add(&event.ModeSet{Guard: st.In.Paths, Module: m.module, Training: st.In.Truth(m.training), Call: &now})
				}
			})
		}
	})
	return py.None
}
