import torch
import torch.distributed as dist
from comm import Averager
from torch import nn

dist.init_process_group("gloo")
torch.manual_seed(0)
client = nn.Sequential(nn.Linear(4, 6), nn.ReLU(), nn.Linear(6, 2))
torch.manual_seed(dist.get_rank())
local = torch.optim.SGD(client.parameters(), lr=0.05)
averager = Averager(client.parameters(), period=2)

for _ in range(4):
    local.zero_grad()
    nn.functional.cross_entropy(client(torch.randn(5, 4)), torch.randint(2, (5,))).backward()
    local.step()
    averager.tick()
dist.barrier()
