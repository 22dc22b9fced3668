import torch
from torch import nn


class History:
    def __init__(self):
        self.rows = []

    def add(self, **values):
        self.rows.append({k: v.item() if isinstance(v, torch.Tensor) else v for k, v in values.items()})


cell, head = nn.GRUCell(3, 4), nn.Linear(4, 2)
opt = torch.optim.Adam([*cell.parameters(), *head.parameters()])
history, correct, latest = History(), 0, None
for step in range(5):
    xs, y = torch.randn(3, 6, 3), torch.randint(2, (6,))
    h, losses = None, []
    for x in xs:
        h = cell(x, h)
        logits = head(h)
        losses.append(nn.functional.cross_entropy(logits, y))
    latest = torch.stack(losses).mean()
    opt.zero_grad()
    latest.backward()
    opt.step()
    correct += (logits.max(1)[1] == y).sum()
    history.add(step=step, loss=latest)
assert not correct.requires_grad and isinstance(history.rows[0]["loss"], float), "graphs were kept"
