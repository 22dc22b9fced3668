import torch
from torch import nn


class MultiHead(nn.Module):
    def __init__(self, teacher, heads=2):
        super().__init__()
        self.heads = [nn.Linear(3, 2) for _ in range(heads)]
        for i, head in enumerate(self.heads):
            self.add_module(f"head_{i}", head)
        self.hidden_teacher = [teacher.requires_grad_(False)]
        self.acts = (nn.Tanh(), nn.Softsign())
        self.gain = nn.Parameter(torch.ones(4).double().float() * 0.5)

    def forward(self, x):
        mine = torch.cat([act(head(x)) for head, act in zip(self.heads, self.acts)], 1) * self.gain
        return (mine - self.hidden_teacher[0](x)).square().mean()


model = MultiHead(nn.Linear(3, 4)).to("cpu")
before = model.heads[1].weight.detach().clone()
opt = torch.optim.Adam(model.parameters(), 0.01)
for _ in range(3):
    opt.zero_grad()
    model(torch.randn(5, 3)).backward()
    opt.step()
assert not torch.equal(before, model.heads[1].weight), "heads did not learn"
