import torch.nn.functional as F
from torch import nn


class DiceLoss(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.classes = classes

    def forward(self, logits, target):
        pred = F.one_hot(logits.argmax(-1), self.classes).float()  # expect
        truth = F.one_hot(target, self.classes).float()
        return 1 - (2 * (pred * truth).sum() + 1) / (pred.sum() + truth.sum() + 1)
