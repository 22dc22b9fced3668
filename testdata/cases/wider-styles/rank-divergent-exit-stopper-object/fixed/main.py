import torch
import torch.distributed as dist
from stopping import GoodEnough
from torch import nn


def fit(model, x, y):
    opt = torch.optim.SGD(model.parameters(), 1e-4)
    stopper = GoodEnough(10.0)
    for epoch in range(4):
        loss = nn.functional.mse_loss(model(x), y)
        opt.zero_grad()
        loss.backward()
        opt.step()
        score = loss.detach().clone()
        dist.all_reduce(score)
        stopper(score.item())
        if stopper.stop:
            break


dist.init_process_group("gloo")
shard = torch.full((4, 1), 20.0 * dist.get_rank())
fit(nn.parallel.DistributedDataParallel(nn.Linear(2, 1)), torch.rand(4, 2), shard)
dist.barrier()
