import builder
import torch
import torch.distributed as dist
from torch import nn


def train(model, optimizer, steps):
    cos = nn.CosineSimilarity(dim=1)
    model.train()
    for _ in range(steps):
        x = torch.randn(4, 6)
        p1, z1 = model(x + 0.1 * torch.randn_like(x))
        p2, z2 = model(x + 0.1 * torch.randn_like(x))
        loss = -(cos(p1, z2).mean() + cos(p2, z1).mean()) * 0.5
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def main_worker():
    dist.init_process_group(backend="gloo", init_method="env://")
    model = builder.Siam()
    model = torch.nn.parallel.DistributedDataParallel(model, broadcast_buffers=False)
    train(model, torch.optim.SGD(model.parameters(), 0.05), 2)
    dist.barrier()


if __name__ == "__main__":
    main_worker()
