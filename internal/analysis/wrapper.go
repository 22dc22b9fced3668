package analysis

import (
	"gradvet/internal/event"
	"gradvet/internal/finding"
)

// Wrapping is the step of a trace at which a model gets its DDP wrapper.
func Wrapping(wrapper *event.Wrapper, detail string) finding.Step {
	if wrapper.Framework == "" {
		return Step(wrapper.Site, "the model is wrapped in DDP, %s", detail)
	}
	return Step(wrapper.Site, "%s wraps the model in DDP, %s", wrapper.Framework, detail)
}

// WrapperOption words how to set an option of DDP for this wrapper, and gives the edits that do so, if any can.
func WrapperOption(wrapper *event.Wrapper, name, value string) (string, []finding.Edit) {
	setting, at := name+"="+value, wrapper.Configured
	switch wrapper.Framework {
	case "":
		at = wrapper.Site
		return "`" + setting + "`", SetKeyword(at, CallAt(at, "DistributedDataParallel", "DDP"), name, value)
	case "Trainer":
		return "`ddp_" + setting + "` in `TrainingArguments`", SetKeyword(at, CallAt(at, "TrainingArguments"), "ddp_"+name, value)
	case "mmcv":
		return "`" + setting + "` in the configuration", nil
	case "Accelerate":
		return "`" + setting + "` in `DistributedDataParallelKwargs`", SetKeyword(at, CallAt(at, "DistributedDataParallelKwargs"), name, value)
	}
	return "`" + setting + "` in `DDPStrategy`", SetKeyword(at, CallAt(at, "DDPStrategy"), name, value)
}
