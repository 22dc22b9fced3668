import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import nn


class FaceNet(nn.Module):
    def __init__(self, n_ids):
        super().__init__()
        self.backbone = nn.Sequential(nn.Linear(6, 8), nn.PReLU(), nn.Linear(8, 4))
        self.centres = nn.Parameter(torch.randn(n_ids, 4))

    def forward(self, faces):
        return F.normalize(self.backbone(faces))

    def margin_loss(self, emb, ids, m=0.35, s=30):
        cos = F.linear(emb, F.normalize(self.centres))
        return F.cross_entropy(s * (cos - m * F.one_hot(ids, cos.size(1))), ids)


def unwrap(m):
    return m.module if hasattr(m, "module") else m


class Solver:
    def __init__(self):
        self.model = nn.parallel.DistributedDataParallel(FaceNet(5))
        self.opt = torch.optim.SGD(self.model.parameters(), lr=0.1)

    def iterate(self, faces, ids):
        loss = unwrap(self.model).margin_loss(self.model(faces), ids)
        self.opt.zero_grad()
        loss.backward()
        self.opt.step()


dist.init_process_group("gloo")
solver = Solver()
for _ in range(2):
    solver.iterate(torch.randn(4, 6), torch.randint(5, (4,)))
dist.barrier()
