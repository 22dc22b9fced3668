import torch
import torch.distributed as dist
from tasks import Classification
from torch import nn


class Engine:
    def __init__(self):
        self.model = nn.Linear(4, 3)
        self.task = Classification(self.model)  # expect
        self.model = nn.parallel.DistributedDataParallel(self.model)  # expect
        self.opt = torch.optim.SGD(self.model.parameters(), 0.1)

    def step(self, *batch):
        self.opt.zero_grad()
        self.task.loss(*batch).backward()  # expect
        self.opt.step()


dist.init_process_group("gloo")
engine = Engine()
torch.manual_seed(dist.get_rank())
for _ in range(3):
    engine.step(torch.randn(5, 4), torch.randint(3, (5,)))

both = [torch.empty(3), torch.empty(3)]
dist.all_gather(both, engine.model.module.bias.detach())
assert torch.allclose(*both), "replicas differ"
