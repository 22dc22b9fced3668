import torch
import torch.nn.functional as F
from torch import nn


class Taps(nn.Module):
    def __init__(self):
        super().__init__()
        self.stages = nn.ModuleList([nn.Conv2d(3, 4, 3, padding=1), nn.Conv2d(4, 4, 3, padding=1)])

    def forward(self, img):
        found = {}
        for k, stage in enumerate(self.stages):
            img = F.relu(stage(img))
            found[f"relu{k}"] = img
        return found


def gram(f):
    b, c, h, w = f.shape
    f = f.view(c, h * w)
    return f @ f.t() / (c * h * w)


def stylise(photo, painting, steps=3):
    vgg = Taps().eval()
    want = {k: gram(v).detach() for k, v in vgg(painting).items()}
    canvas = photo.clone().requires_grad_(True)
    opt = torch.optim.Adam([canvas], lr=0.02)
    for _ in range(steps):
        have = vgg(canvas)
        cost = sum(F.mse_loss(gram(have[k]), want[k]) for k in want)
        opt.zero_grad()
        cost.backward()
        opt.step()
    return canvas.detach()


stylise(torch.rand(1, 3, 5, 5), torch.rand(1, 3, 5, 5))
