import torch
import torch.nn.functional as F
from engine import updating
from torch import nn

feature = nn.Sequential(nn.Linear(5, 6), nn.ReLU())
label_head = nn.Linear(6, 3)
domain_head = nn.Sequential(nn.Linear(6, 6), nn.ReLU(), nn.Linear(6, 2))
opt_main = torch.optim.SGD([{"params": feature.parameters(), "lr": 1e-3}, {"params": label_head.parameters()}], lr=1e-2)
opt_dom = torch.optim.SGD(domain_head.parameters(), lr=1e-2)

source = [(torch.randn(4, 5), torch.randint(3, (4,))) for _ in range(2)]
target = [torch.randn(4, 5) + 1 for _ in range(2)]
which = torch.tensor([0] * 4 + [1] * 4)

for (xs, ys), xt in zip(source, target):
    f = feature(torch.cat([xs, xt]))
    task = F.cross_entropy(label_head(f[:4]), ys)
    confusion = F.cross_entropy(domain_head(f), 1 - which)  # expect
    with updating(opt_dom):  # expect
        F.cross_entropy(domain_head(f.detach()), which).backward()
    with updating(opt_main):
        (task + 0.1 * confusion).backward()  # expect
