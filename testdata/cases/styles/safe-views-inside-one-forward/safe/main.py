import torch
import torch.distributed as dist
from torch import nn


class Twins(nn.Module):
    def __init__(self, lambd=0.005):
        super().__init__()
        self.lambd = lambd
        self.backbone = nn.Sequential(nn.Linear(5, 6), nn.BatchNorm1d(6), nn.ReLU(), nn.Linear(6, 3))
        self.bn = nn.BatchNorm1d(3, affine=False)

    def forward(self, y1, y2):
        c = self.bn(self.backbone(y1)).T @ self.bn(self.backbone(y2))
        c.div_(len(y1))
        off = c - torch.diag(c.diagonal())
        return (c.diagonal() - 1).pow(2).sum() + self.lambd * off.pow(2).sum()


def main():
    dist.init_process_group("gloo")
    model = nn.parallel.DistributedDataParallel(Twins())
    opt = torch.optim.SGD(model.parameters(), 0.01)
    for _ in range(3):
        x = torch.randn(4, 5)
        opt.zero_grad()
        model.forward(x, x + 0.1 * torch.randn_like(x)).backward()
        opt.step()
    dist.barrier()


if __name__ == "__main__":
    main()
