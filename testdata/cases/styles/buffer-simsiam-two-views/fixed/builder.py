from torch import nn


def head(i, h, o):
    return nn.Sequential(nn.Linear(i, h, bias=False), nn.BatchNorm1d(h), nn.ReLU(inplace=True), nn.Linear(h, o))


class Siam(nn.Module):
    def __init__(self):
        super().__init__()
        self.projector = head(6, 8, 4)
        self.predictor = head(4, 2, 4)

    def forward(self, x):
        z = self.projector(x)
        return self.predictor(z), z.detach()
