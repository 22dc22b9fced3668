import torch
import torch.distributed as dist
from backbone import SmallNet
from torch import nn


class Embedder(SmallNet):
    def __init__(self):
        super().__init__()
        self.neck = nn.Linear(6, 2)

    def forward(self, x):
        return self.neck(self.features(x))


dist.init_process_group("gloo")
model = nn.parallel.DistributedDataParallel(Embedder())  # expect
opt = torch.optim.SGD(model.parameters(), 0.1)
for _ in range(3):
    opt.zero_grad()
    torch.pdist(model(torch.randn(4, 4))).mean().backward()  # expect
    opt.step()
dist.barrier()
