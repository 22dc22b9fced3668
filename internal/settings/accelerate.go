package settings

import (
	"cmp"
	"strings"
)

// accelerateOptions lists what `accelerate launch` passes on to the program in a variable. An option's key in its file is its flag's name.
var accelerateOptions = []struct{ section, key, variable string }{
	{"", "mixed_precision", "ACCELERATE_MIXED_PRECISION"},
	{"deepspeed_config", "zero_stage", "ACCELERATE_DEEPSPEED_ZERO_STAGE"},
	{"deepspeed_config", "deepspeed_config_file", "ACCELERATE_DEEPSPEED_CONFIG_FILE"},
	{"fsdp_config", "fsdp_version", "FSDP_VERSION"},
	{"fsdp_config", "fsdp_sharding_strategy", "FSDP_SHARDING_STRATEGY"},
	{"fsdp_config", "fsdp_auto_wrap_policy", "FSDP_AUTO_WRAP_POLICY"},
}

func (sh *shell) byAccelerate(own options, s *state) launcher {
	l := launcher{name: "accelerate"}
	var config *Value
	if name, given := own.find("--config-file"); given {
		file, _ := sh.findFile(name.text, s)
		config, _ = Load(sh.project, file)
	} else if !own.has("--num-machines") && !own.mayHideOptions() {
		l.processes, _ = s.gpus()
	}
	if processes := config.Get("num_processes"); processes != nil {
		l.processes = int(processes.Int)
	}
	if strategy := config.Get("distributed_type"); strategy != nil {
		l.strategy = cmp.Or(strategy.String, "NO") // YAML reads a bare NO as false
	}
	for _, flag := range [][2]string{{"--multi-gpu", "MULTI_GPU"}, {"--use-deepspeed", "DEEPSPEED"}, {"--use-fsdp", "FSDP"}} {
		if own.has(flag[0]) {
			l.strategy = flag[1]
		}
	}
	l.processes = own.count(l.processes, "--num-processes")
	for _, option := range accelerateOptions {
		if value, given := own.find("--" + strings.ReplaceAll(option.key, "_", "-")); given {
			s.export(option.variable, value)
		} else if value := cmp.Or(config.Get(option.section), config).Get(option.key); value.is(String) || value.is(Int) {
			text, _ := value.text()
			s.export(option.variable, fragment{text, value.At})
		}
	}
	return l
}
