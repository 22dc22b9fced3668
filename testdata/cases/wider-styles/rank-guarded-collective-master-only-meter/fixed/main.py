import torch
import torch.distributed as dist
from torch import nn
from utils import Meter, master_only


@master_only
def report(average):
    print("loss", average)


dist.init_process_group("gloo")
net = nn.parallel.DistributedDataParallel(nn.Linear(3, 1))
opt = torch.optim.SGD(net.parameters(), 0.1)
meter = Meter()
for _ in range(3):
    loss = net(torch.randn(4, 3)).square().mean()
    opt.zero_grad()
    loss.backward()
    opt.step()
    meter.update(loss.item())
report(meter.global_avg)
dist.barrier()
