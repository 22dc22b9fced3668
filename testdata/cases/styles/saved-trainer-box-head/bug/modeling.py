import torch.nn.functional as F
from torch import nn


def to_pixels(boxes, width, height):
    boxes[..., 0::2] *= width  # expect
    boxes[..., 1::2] *= height  # expect
    return boxes


class Grounder(nn.Module):
    def __init__(self, size=(32, 24)):
        super().__init__()
        self.size = size
        self.neck = nn.Sequential(nn.Linear(6, 8), nn.LayerNorm(8))
        self.bbox_embed = nn.Linear(8, 4)

    def forward(self, features, labels=None):
        boxes = self.bbox_embed(self.neck(features)).sigmoid()  # expect
        boxes = to_pixels(boxes, *self.size)  # expect
        out = {"boxes": boxes}
        if labels is not None:
            out["loss"] = F.smooth_l1_loss(boxes, labels)
        return out
