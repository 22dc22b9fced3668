from torch import nn


class MaskLoss(nn.Module):
    def __init__(self):
        super().__init__()
        self.bce = nn.BCEWithLogitsLoss()

    def forward(self, outputs, mask):
        return self.bce(outputs["mask"].flatten(1), mask.flatten(1))  # expect
