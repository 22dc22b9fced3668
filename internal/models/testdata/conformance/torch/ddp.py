# processes: 2
# environments: current older
import torch
import torch.distributed as dist
from conformance import communicated, log
from torch import nn

dist.init_process_group("gloo")
log("rank", dist.get_rank(), "of", dist.get_world_size(), communicated())
model = nn.parallel.DistributedDataParallel(nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2)))
log("wrap", communicated())
loss = model(torch.randn(4, 2)).sum()
log("forward", communicated())
loss.backward()
log("backward", communicated())
with model.no_sync():
    loss = model(torch.randn(4, 2)).sum()
    log("first forward without sync", communicated())
    loss.backward()
    log("backward without sync", communicated())
    model(torch.randn(4, 2))
    log("second forward without sync", communicated())
with torch.no_grad(), torch.autocast("cpu"):
    model.module(torch.randn(4, 2))
    log("inner forward", communicated())
