import torch
import torch.nn.functional as F
from torch import nn


class MIL(nn.Module):
    def __init__(self):
        super().__init__()
        self.attn, self.gate, self.cls = nn.Linear(2, 1), nn.Linear(2, 2), nn.Linear(2, 2)

    def forward(self, bag):
        bag = bag * torch.sigmoid(self.gate(bag))
        out = self.cls((self.attn(bag).softmax(1) * bag).sum(1))
        return out if self.training else F.softmax(out, dim=1)


torch.manual_seed(0)
model = MIL()
opt = torch.optim.Adam(model.parameters(), 0.2)
y = torch.arange(6) % 2
bags = F.one_hot(y).float()[:, None].repeat(1, 3, 1)
for epoch in range(40):
    model.train()
    loss = F.cross_entropy(model(bags), y)
    opt.zero_grad()
    loss.backward()
    opt.step()
    model.eval()
    with torch.no_grad():
        confidence = model(bags).max(1).values
assert loss.item() < 0.1, "loss stalled"
