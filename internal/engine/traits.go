package engine

import (
	"path"
	"slices"
	"strings"

	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
)

// Parsing everything would cost more than all the rest, so a file's text decides whether it can hold a root.

var (
	backwardCalls   = []string{"backward(", "autograd.grad("}
	collectiveCalls = []string{".broadcast(", ".all_reduce(", ".all_gather("}
	trainingWords   = []string{"train(", "Train", "train_", "trainer", "optim", ".fit(", "learn(", "loss"}
	frameworkHooks  = []string{"training_step", "compute_loss"}
)

type traits struct {
	// mayTrain says that, as a script, the file speaks of training or is short enough to leave that to another.
	mayTrain bool
	// guarded says that the file tests for __main__; flat that it works at its top level.
	guarded, flat                      bool
	backward, collective, hook, module bool
}

func (t traits) any() bool { return t != traits{} }

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func traitsOf(file *project.File) traits {
	return project.Memo(file, "traits", func(file *project.File) traits {
		text := file.Text
		t := traits{
			guarded:    strings.HasSuffix(file.Path, ".ipynb") || strings.Contains(text, "__main__"),
			flat:       runsAtTopLevel(text),
			backward:   containsAny(text, backwardCalls),
			collective: containsAny(text, collectiveCalls),
			hook:       strings.Contains(text, "def training_step") || strings.Contains(text, "def compute_loss"),
			module:     strings.Contains(text, "def forward("),
		}
		t.mayTrain = t.backward || t.hook || (t.guarded || t.flat) && (strings.Count(text, "\n") < 60 || containsAny(text, trainingWords) ||
			containsAny(strings.ToLower(path.Base(file.Path)), []string{"train", "finetune", "main", "run"}))
		return t
	})
}

// runsAtTopLevel reports whether some unindented line is a loop or a bare call, or works with tensors.
func runsAtTopLevel(text string) bool {
	inString := false
	for line := range strings.Lines(text) {
		quoted := inString
		if strings.Count(line, `"""`)%2 == 1 {
			inString = !inString
		}
		if first := line[0] | 0x20; quoted || (first < 'a' || first > 'z') && line[0] != '(' {
			continue
		}
		word := line[:max(0, strings.IndexAny(line, " (.=:"))]
		switch word {
		case "def", "class", "import", "from", "async", "try", "except", "else", "elif", "assert":
		case "for", "while", "with":
			return true
		case "if":
		default:
			call, _, isCall := strings.Cut(line, "(")
			if isCall && !strings.Contains(call, "=") && !declares(call) || containsAny(line, []string{".parameters(", "requires_grad", "nn.", "backward("}) {
				return true
			}
		}
	}
	return false
}

// declares reports whether a top-level call only sets a module up.
func declares(callee string) bool {
	return containsAny(callee, []string{"egist", "sys.path", "warnings.", "logging.", "torch.fx.", "globals", ".update", ".append", ".extend"})
}

func bodyText(file *project.File, function *syntax.Function) string {
	return function.BodyRange.In(file.File).Text()
}

// calls reports whether text has a call of a name.
func calls(text, name string) bool {
	for {
		at := strings.Index(text, name+"(")
		if at < 0 {
			return false
		}
		if before := text[max(0, at-1)]; at == 0 || before != '_' && (before|0x20 < 'a' || before|0x20 > 'z') {
			return true
		}
		text = text[at+len(name):]
	}
}

// isTest reports whether pytest would collect a file, or it lies among such.
func isTest(file string) bool {
	file = "/" + file
	return containsAny(file, []string{"/tests/", "/test/", "_test.py"}) || strings.HasPrefix(file[strings.LastIndexByte(file, '/'):], "/test_")
}
