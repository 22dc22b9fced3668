package engine_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gradvet/internal/engine"
	"gradvet/internal/engine/enginetest"
)

// Python, PyTorch and the frameworks call some methods by name. A class may hold anything under such a name.

// calledByName are the methods that the fuzzer adds to a class.
var calledByName = strings.Fields(`__init_subclass__ __new__ __init__ __post_init__ __call__ __getattr__ __setattr__ __delattr__ __iter__ __next__
	__enter__ __exit__ __len__ __bool__ __getitem__ __setitem__ __contains__ __eq__ __add__ __iadd__ __get__ __set__ __deepcopy__ __class_getitem__
	forward backward setup_context apply train parameters state_dict step zero_grad training_step configure_optimizers compute_loss`)

// In a disguise DEF is the method's definition, and NAME and CLASS are its names. What follows LATER goes before each backward.
func disguises() []string {
	all := []string{"if _other.flag:\n DEF", "if _other.flag:\n DEF\nelse:\n NAME = None", "DEF\ndel NAME", "DEF\nLATERdel CLASS.NAME"}
	for _, decorator := range []string{"_other.wrap", "_wrap", "_Wrapper", "staticmethod", "classmethod", "property", "_functools.partial", "_contextlib.contextmanager"} {
		all = append(all, "@"+decorator+"\nDEF")
	}
	for _, value := range []string{"_other.wrap(OLD)", "_wrap(OLD)", "None", "3", "len", "_Wrapper", "OLD if _other.flag else _other.spare"} {
		all = append(all, "DEF\nNAME = "+strings.ReplaceAll(value, "OLD", "NAME"), "DEF\nLATERCLASS.NAME = "+strings.ReplaceAll(value, "OLD", "CLASS.NAME"))
	}
	return all
}

const disguisePreamble = `import unmodelled as _other, functools as _functools, contextlib as _contextlib
def _wrap(function):
    return lambda *args, **kwargs: function(*args, **kwargs)
class _Wrapper:
    def __init__(self, function): self.function = function
    def __call__(self, *args, **kwargs): return self.function(*args, **kwargs)
`

var (
	classHeader  = regexp.MustCompile(`^class (\w+).*:$`)
	methodHeader = regexp.MustCompile(`^    def (\w+)\(`)
	backwardLine = regexp.MustCompile(`(?m)^( *)[\w.()]+\.backward\(.*\)$`)
)

// method is a definition in a top-level class, by its lines, without its decorators.
type method struct {
	class, name string
	start, end  int
}

func methodsIn(lines []string) (methods []method) {
	class := ""
	for i, line := range lines {
		if header := classHeader.FindStringSubmatch(line); header != nil {
			class = header[1]
		} else if line != "" && line[0] != ' ' {
			class = ""
		} else if header := methodHeader.FindStringSubmatch(line); header != nil && class != "" {
			end := i + 1
			for end < len(lines) && (lines[end] == "" || strings.HasPrefix(lines[end], "     ") || strings.HasPrefix(lines[end], "    )")) {
				end++
			}
			methods = append(methods, method{class, header[1], i, end})
		}
	}
	return methods
}

// disguised rewrites one method of a file.
func disguised(lines []string, m method, disguise string) string {
	inClass, later, _ := strings.Cut(strings.NewReplacer("NAME", m.name, "CLASS", m.class).Replace(disguise), "\nLATER")
	decorated := m.start
	for strings.HasPrefix(lines[decorated-1], "    @") {
		decorated--
	}
	rewritten := slices.Clone(lines[:decorated])
	for line := range strings.SplitSeq(inClass, "\n") {
		if indent, isDefinition := strings.CutSuffix(line, "DEF"); !isDefinition || strings.TrimSpace(indent) != "" {
			rewritten = append(rewritten, "    "+line)
		} else {
			for _, own := range lines[decorated:m.end] {
				rewritten = append(rewritten, indent+own)
			}
		}
	}
	text := strings.Join(append(rewritten, lines[m.end:]...), "\n")
	if later != "" {
		text = backwardLine.ReplaceAllString(text, "${1}"+later+"\n$0")
	}
	return disguisePreamble + text
}

// disguiseSome disguises a few methods of a file, which may be new ones.
func disguiseSome(text string, random *rand.Rand) string {
	for range 1 + random.IntN(3) {
		lines := strings.Split(strings.TrimPrefix(text, disguisePreamble), "\n")
		methods := methodsIn(lines)
		if len(methods) == 0 {
			break
		}
		m := methods[random.IntN(len(methods))]
		if random.IntN(2) == 0 {
			m = method{m.class, calledByName[random.IntN(len(calledByName))], m.end, m.end + 1}
			lines = slices.Insert(lines, m.start, "    def "+m.name+"(self, *args, **kwargs): return super()."+m.name+"(*args, **kwargs)")
		}
		all := disguises()
		text = disguised(lines, m, all[random.IntN(len(all))])
	}
	return text
}

const usesSpecialMethods = `import copy, dataclasses, torch
class Field:
    def __get__(self, owner, kind): return 1
    def __set__(self, owner, value): pass
class Box:
    size = Field()
    def __init_subclass__(cls): pass
    def __class_getitem__(cls, item): return cls
    def __new__(cls): return super().__new__(cls)
    def __init__(self): self.size = 2
    def __call__(self, x): return x
    def __getattr__(self, name): return 1
    def __setattr__(self, name, value): super().__setattr__(name, value)
    def __iter__(self): return self
    def __next__(self): return 1
    def __enter__(self): return self
    def __exit__(self, *exception): pass
    def __len__(self): return 1
    def __bool__(self): return True
    def __getitem__(self, key): return key
    def __setitem__(self, key, value): pass
    def __contains__(self, key): return True
    def __eq__(self, other): return True
    def __add__(self, other): return self
    def __deepcopy__(self, memo): return self
    def keys(self): return ["a"]
@dataclasses.dataclass
class Options:
    def __post_init__(self): pass
class Crate(Box[int]): pass
with Crate() as box, Crate():
    box[0] = box(box.other), box.size, len(box), box + 1, box == 1, 1 in box, not box, next(box), dict(box), copy.deepcopy(box), Options()
    for item in box: box += item
torch.ones(1, requires_grad=True).exp().backward()
`

const usesHooks = `import lightning, torch, transformers
class Again(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * 2
    @staticmethod
    def backward(ctx, grad):
        torch.autograd.backward(ctx.saved_tensors, grad)
        return grad
class Rows(torch.utils.data.Dataset):
    def __getitem__(self, index): return torch.ones(2)
    def __len__(self): return 4
class Descent(torch.optim.SGD):
    def step(self): super().step()
    def zero_grad(self): super().zero_grad()
class Net(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(2, 2)
        self.layer.register_forward_hook(self.watch)
    def watch(self, module, inputs, output): output.register_hook(self.scale)
    def scale(self, grad): return grad
    def forward(self, x): return Again.apply(self.layer(x)).sum()
    def train(self, mode=True): return super().train(mode)
    def training_step(self, batch, index): return self(batch)
    def configure_optimizers(self): return Descent(self.parameters())
class Coach(transformers.Trainer):
    def compute_loss(self, model, inputs): return model(inputs)
net, rows = Net().train(), torch.utils.data.DataLoader(Rows())
wrapped, optimizer = torch.nn.parallel.DistributedDataParallel(net), Descent(net.parameters())
for row in rows:
    optimizer.zero_grad()
    loss = torch.utils.checkpoint.checkpoint(wrapped, row, use_reentrant=False) + net(row)
    loss.backward()
    optimizer.step()
lightning.Trainer().fit(Net(), rows)
Coach(Net()).train()
`

func TestDisguisedMethodsAreNoInternalError(t *testing.T) {
	tryDisguises(t, usesSpecialMethods)
	tryDisguises(t, usesHooks)
}

func tryDisguises(t *testing.T, program string) {
	t.Helper()
	lines := strings.Split(program, "\n")
	methods := methodsIn(lines)
	if want := strings.Count(program, "def "); len(methods) != want {
		t.Fatalf("found %d of the %d methods", len(methods), want)
	}
	for _, m := range methods {
		t.Run(m.class+"."+m.name, func(t *testing.T) {
			t.Parallel()
			for _, disguise := range disguises() {
				result, err := new(engine.Engine).Analyze(t.Context(), enginetest.Project(disguised(lines, m, disguise)), enginetest.Options())
				if err != nil || len(result.Failures)+len(result.Skipped) > 0 {
					t.Errorf("%q: %v %v %v", disguise, err, result.Skipped, result.Failures)
				}
			}
		})
	}
}
