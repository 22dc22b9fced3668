from torch import nn


def activation(name):
    if name == "swish":
        return nn.SiLU()
    if name == "relu":
        return nn.ReLU()
    raise NotImplementedError(name)


class Res(nn.Module):
    def __init__(self, ch, nonlinearity):
        super().__init__()
        self.c1, self.c2 = nn.Conv1d(ch, ch, 3, padding=1), nn.Conv1d(ch, ch, 3, padding=1)
        self.dense = nn.Linear(1, ch)
        self.act = activation(nonlinearity)

    def forward(self, x, t):
        h = self.act(self.c1(x))
        h += self.dense(t)[..., None]
        h = self.c2(h)
        h += x
        return h
