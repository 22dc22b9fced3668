package settings

import (
	"cmp"
	"slices"
	"strings"
)

// launcher is how a command is started.
type launcher struct {
	name, strategy string
	processes      int
}

// distribute reads what follows the name of a launcher.
func (sh *shell) distribute(c command, name string) {
	for i, word := range c.words {
		own, inner := options(c.words[:i]), c.after(i)
		kind := sh.programOf(word.text, c.state)
		runsAnything := slices.ContainsFunc(own, func(word fragment) bool { return word.text == "--no-python" || word.text == "--no_python" })
		isModule := i > 0 && !strings.HasPrefix(word.text, "-") && (own[i-1].text == "-m" || own[i-1].text == "--module")
		if !isModule && kind != pythonScript && (!runsAnything || kind == otherProgram) {
			continue
		}
		inner.state = c.state.fork()
		switch name {
		case "deepspeed":
			inner.launcher = byDeepSpeed(own, inner.state)
		case "accelerate", "accelerate-launch":
			inner.launcher = sh.byAccelerate(own, inner.state)
		case "fabric", "lightning":
			inner = byFabric(own, inner)
		default:
			inner.launcher = byTorchrun(name, own, inner.state)
		}
		if isModule {
			sh.module(inner)
		} else {
			sh.command(inner)
		}
		return
	}
}

func byTorchrun(name string, own options, s *state) launcher {
	perNode := 1
	if own.mayHideOptions() {
		perNode = 0
	}
	if perNode = own.count(perNode, "--nproc-per-node"); slices.Contains([]string{"gpu", "auto"}, own.text("--nproc-per-node")) {
		perNode, _ = s.gpus()
	}
	// An elastic job gives its least and its greatest number of nodes.
	nodes, _, isElastic := strings.Cut(cmp.Or(own.text("--nnodes"), "1"), ":")
	if isElastic && perNode*countOf(nodes) == 1 {
		perNode = 0
	}
	if name == "colossalai" {
		name = "torchrun"
	}
	return launcher{name: name, processes: perNode * countOf(nodes)}
}

func byDeepSpeed(own options, s *state) launcher {
	visible, _ := s.gpus()
	if own.has("--hostfile", "-H", "--exclude", "-e") || own.mayHideOptions() {
		visible = 0
	}
	l := launcher{name: "deepspeed", processes: own.count(visible, "--num-gpus") * own.count(1, "--num-nodes")}
	if hosts, given := own.find("--include", "-i"); given {
		l.processes = 0
		for host := range strings.SplitSeq(hosts.text, "@") {
			_, slots, hasSlots := strings.Cut(host, ":")
			if !hasSlots || !isKnown(slots) {
				return launcher{name: l.name}
			}
			l.processes += strings.Count(slots, ",") + 1
		}
	}
	return l
}

// fabricVariables gives, for each option of `fabric run`, the variable by which it reaches the program, if any.
var fabricVariables = map[string]string{
	"--accelerator": "LT_ACCELERATOR", "--strategy": "LT_STRATEGY", "--devices": "LT_DEVICES", "--num-nodes": "LT_NUM_NODES",
	"--precision": "LT_PRECISION", "--node-rank": "", "--main-address": "", "--main-port": "",
}

// byFabric takes the launcher's options from after the script too.
func byFabric(own options, c command) command {
	own, kept := slices.Clone(own), c.words[:1:1]
	for rest := c.words[1:]; len(rest) > 0; {
		name, _, isAttached := strings.Cut(rest[0].text, "=")
		switch _, isOwn := fabricVariables[strings.ReplaceAll(name, "_", "-")]; {
		case !isOwn:
			kept, rest = append(kept, rest[0]), rest[1:]
		case isAttached || len(rest) == 1:
			own, rest = append(own, rest[0]), rest[1:]
		default:
			own, rest = append(own, rest[:2]...), rest[2:]
		}
	}
	c.state.export("LT_CLI_USED", fragment{"1", c.at})
	for option, variable := range fabricVariables {
		if value, given := own.find(option); given && variable != "" {
			c.state.export(variable, value)
		}
	}
	perNode := own.count(1, "--devices")
	if devices := own.text("--devices"); devices == "auto" || own.text("--strategy") == "dp" {
		perNode = 1
	} else if strings.Contains(devices, ",") {
		perNode, _ = countDevices(devices)
	}
	c.words, c.launcher = kept, launcher{name: "torchrun", processes: perNode * own.count(1, "--num-nodes")}
	return c
}

// gpus is the number of GPUs that a command sees on its node.
func (s *state) gpus() (count int, known bool) {
	if visible := s.variables["CUDA_VISIBLE_DEVICES"]; visible.exported && len(visible.items) == 1 {
		return countDevices(visible.items[0].String())
	}
	count = s.allocation.gpusPerNode()
	return count, count > 0
}

// countDevices counts a list such as 0,2,3, which CUDA reads as far as the first entry that names no device.
func countDevices(list string) (count int, known bool) {
	if !isKnown(list) {
		return 0, false
	}
	for device := range strings.SplitSeq(list, ",") {
		if device = strings.TrimSpace(device); device == "" || device[0] == '-' {
			break
		}
		count++
	}
	return count, true
}
