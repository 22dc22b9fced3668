import comm
import torch
import torch.distributed as dist
from torch import nn


class BiEncoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.query, self.passage = nn.Linear(4, 3), nn.Linear(4, 3)

    def forward(self, q, p):
        q, p = self.query(q), comm.concat_all_gather(self.passage(p))  # expect
        return nn.functional.cross_entropy(q @ p.T, torch.arange(len(q)) + dist.get_rank() * len(q))


dist.init_process_group("gloo")
model = nn.parallel.DistributedDataParallel(BiEncoder(), find_unused_parameters=True)
before = model.module.passage.weight.detach().clone()
opt = torch.optim.SGD(model.parameters(), 0.1)
for _ in range(2):
    opt.zero_grad()
    model(*torch.randn(2, 3, 4)).backward()
    opt.step()
dist.barrier()
assert not torch.equal(before, model.module.passage.weight), "passage encoder did not learn"
