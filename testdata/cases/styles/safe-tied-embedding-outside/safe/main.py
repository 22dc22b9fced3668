import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import nn


class SessionRec(nn.Module):
    def __init__(self, items=9, d=4):
        super().__init__()
        self.item_emb = nn.Embedding(items, d)
        self.gru = nn.GRU(d, d, batch_first=True)
        self.scorer = nn.Linear(d, items, bias=False)
        self.scorer.weight = self.item_emb.weight

    def forward(self, clicks):
        return self.gru(self.item_emb(clicks))[0][:, -1]


def next_item_loss(core, user, target):
    return F.cross_entropy(core.scorer(user), target)


dist.init_process_group("gloo")
bare = SessionRec()
model = nn.parallel.DistributedDataParallel(bare, find_unused_parameters=True)
opt = torch.optim.Adam(model.parameters())
for _ in range(2):
    clicks = torch.randint(9, (3, 5))
    opt.zero_grad()
    next_item_loss(bare, model(clicks[:, :-1]), clicks[:, -1]).backward()
    opt.step()
dist.barrier()
