import torch
import torch.nn.functional as F
from torch import nn


class TwoTower(nn.Module):
    def __init__(self):
        super().__init__()
        self.visual, self.textual = nn.Linear(6, 4), nn.EmbeddingBag(9, 4)
        self.logit_scale = nn.Parameter(torch.ones([]) * 2.66)

    def forward(self, image, text):
        i, t = F.normalize(self.visual(image)), F.normalize(self.textual(text))
        logits = self.logit_scale.exp() * i @ t.t()
        diag = torch.arange(len(i))
        return (F.cross_entropy(logits, diag) + F.cross_entropy(logits.t(), diag)) / 2
