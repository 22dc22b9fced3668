import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import nn
from torch.nn.parallel import DistributedDataParallel


class Pretrainer(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.Sequential(nn.Embedding(12, 4), nn.Linear(4, 4), nn.GELU())
        self.mlm_head = nn.Linear(4, 12)
        self.itm_head = nn.Linear(4, 2)

    def forward(self, tokens, target, task):
        h = self.encoder(tokens)
        if task == "mlm":
            return F.cross_entropy(self.mlm_head(h[:, 1]), target)  # expect
        if task == "itm":
            return F.cross_entropy(self.itm_head(h[:, 0]), target % 2)
        raise ValueError(task)


def main():
    dist.init_process_group("gloo")
    model = DistributedDataParallel(Pretrainer(), find_unused_parameters=True)  # expect
    opt = torch.optim.AdamW(model.parameters())
    for _ in range(2):
        tokens, target = torch.randint(12, (3, 4)), torch.randint(12, (3,))
        opt.zero_grad()
        total = 0
        for task in ("mlm", "itm"):
            total = total + model(tokens, target, task=task)  # expect
        total.backward()  # expect
        opt.step()
    dist.barrier()


main()
