from torch import nn


class Percept(nn.Module):
    def __init__(self, requires_grad=False):
        super().__init__()
        self.slice1 = nn.Sequential(nn.Conv2d(3, 4, 3), nn.ReLU())
        self.slice2 = nn.Sequential(nn.Conv2d(4, 4, 3), nn.ReLU())
        if not requires_grad:
            for param in self.parameters():
                param.requires_grad = False

    def forward(self, x):
        a = self.slice1(x)
        return a, self.slice2(a)
