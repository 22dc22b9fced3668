import torch
from torch import nn
from torch.utils.checkpoint import checkpoint


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.layer, self.out = nn.Embedding(9, 4), nn.Linear(4, 4), nn.Linear(4, 2)

    def forward(self, ids):
        return self.out(checkpoint(self.layer, self.embed(ids), use_reentrant=True).mean(1))


def prepare_for_tuning(model):
    def make_inputs_require_grad(module, args, output):
        output.requires_grad_(True)

    model.embed.weight.requires_grad = False
    model.embed.register_forward_hook(make_inputs_require_grad)
    return model


model = prepare_for_tuning(Encoder())
before = model.layer.weight.detach().clone()
opt = torch.optim.SGD(model.parameters(), 0.1)
for _ in range(2):
    opt.zero_grad()
    nn.functional.cross_entropy(model(torch.randint(9, (4, 3))), torch.randint(2, (4,))).backward()
    opt.step()
assert not torch.equal(before, model.layer.weight), "layer did not learn"
