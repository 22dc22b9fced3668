package nn_test

import (
	"testing"

	"gradvet/internal/event"
	"gradvet/internal/torch/torchtest"
)

func TestParametersAreNamedOnce(t *testing.T) {
	r := torchtest.Run(t, `
shared = nn.Linear(2, 2, bias=False)
model = nn.Sequential(shared, nn.ModuleDict({"head": nn.Linear(2, 2, bias=False)}), shared)
torch.optim.SGD(model.parameters(), 0.1).step()
`)
	torchtest.Expect(r, func(e *event.Step) (names []any) {
		for _, p := range e.Parameters {
			names = append(names, torchtest.Line(p.Leaf.Made))
		}
		return append(names, e.Parameters[1].Leaf.Name)
	}, "1 2 1.head.weight")
}

func TestModesAreLoggedOnRequest(t *testing.T) {
	const code = `
model = nn.Sequential(nn.Linear(2, 2), nn.Dropout(0.5), nn.Dropout(0.0))
model(torch.ones(2))
model.eval()
with torch.no_grad():
    model(torch.ones(2))
`
	r := torchtest.RunWith(t, torchtest.Options{Request: event.Request{Details: event.Modes}}, code)
	used := func(e *event.ModeUsed) []any {
		return []any{torchtest.Line(e.Site), e.Layer, r.When(e.Training), r.When(e.GradEnabled)}
	}
	torchtest.Expect(r, used, "2 Dropout always always", "5 Dropout never never")
	torchtest.Expect(r, func(e *event.ModeSet) []any { return []any{torchtest.Line(e.Call.Site), r.When(e.Training)} }, "3 never")
	torchtest.Expect(torchtest.Run(t, code), used)
}

func TestPlainAttributesAreExaminedAtTheBackward(t *testing.T) {
	r := torchtest.RunWith(t, torchtest.Options{Request: event.Request{Details: event.PlainAttributes}}, `
class Net(nn.Module):
    def __init__(self, teacher):
        super().__init__()
        self.own = nn.Linear(2, 2, bias=False)
        self.layers = []
        self.layers.append(nn.Linear(2, 2))
        self.teacher = (teacher,)
        self.scale = nn.Parameter(torch.ones(2)) * 2
        self.sizes = [2, 2]
Net(nn.Linear(2, 2)).own(torch.ones(2)).sum().backward()
`)
	torchtest.Expect(r, func(e *event.PlainAttribute) []any {
		parts := []any{torchtest.Line(e.Store.At), e.Container, len(e.Loose), len(e.Registered)}
		for _, module := range e.Modules {
			parts = append(parts, len(module.Parameters), module.IsOlder)
		}
		return parts
	}, "5 list 0 1 2 false", "7 tuple 0 1 2 true", "8  1 1")
}

func TestAStateDictSharesMemoryUnlessItIsCopied(t *testing.T) {
	r := torchtest.RunWith(t, torchtest.Options{Request: event.Request{Details: event.StateDicts}}, `
import copy
model, other = nn.Linear(2, 2), nn.Linear(2, 2)
state = model.state_dict()
model.load_state_dict(state)
other.load_state_dict(state)
torch.save({"model": state}, "best.pt")
model.load_state_dict(copy.deepcopy(state))
`)
	torchtest.Expect(r, func(e *event.StateDictUsed) []any {
		return []any{torchtest.Line(e.Taken.Site), torchtest.Line(e.Site), e.Restores, e.Saves, len(e.Leaves)}
	},
		"3 4 true false 2", "3 5 false false 2", "3 6 false true 2")
}
