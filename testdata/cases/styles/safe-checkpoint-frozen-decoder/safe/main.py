import torch
import torch.distributed as dist
from torch import nn
from torch.utils.checkpoint import checkpoint


class Captioner(nn.Module):
    def __init__(self):
        super().__init__()
        self.mapper = nn.Linear(5, 4)
        self.lm = nn.ModuleList([nn.Sequential(nn.Linear(4, 4), nn.GELU()) for _ in range(2)])

    def forward(self, clip_embedding):
        h = self.mapper(clip_embedding)
        for layer in self.lm:
            h = checkpoint(layer, h, use_reentrant=True)
        return h


def only_train(model, prefix):
    for name, p in model.named_parameters():
        p.requires_grad_(name.startswith(prefix))


dist.init_process_group("gloo")
model = Captioner()
only_train(model, "mapper")
opt = torch.optim.AdamW(model.mapper.parameters())
model = nn.parallel.DistributedDataParallel(model, find_unused_parameters=True)
for _ in range(2):
    opt.zero_grad()
    nn.functional.cross_entropy(model(torch.randn(3, 5)), torch.randint(4, (3,))).backward()
    opt.step()
dist.barrier()
