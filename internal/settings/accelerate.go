package settings

import (
	"strconv"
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

// accelerateVariables gives those that the launcher's options or its file set.
func accelerateVariables(own options, config *Value) map[string]string {
	variables := map[string]string{}
	for _, option := range accelerateOptions {
		section := config
		if option.section != "" {
			section = config.Get(option.section)
		}
		text, given := own.value("--" + strings.ReplaceAll(option.key, "_", "-"))
		if value := section.Get(option.key); !given && value != nil {
			if text = value.String; value.Kind == Int {
				text = strconv.FormatInt(value.Int, 10)
			}
		}
		if text != "" && isKnown(text) {
			variables[option.variable] = text
		}
	}
	return variables
}
