import torch
from accelerate import Accelerator
from torch import nn


class Experiment:
    def __init__(self):
        self.acc = Accelerator()
        net = nn.Linear(4, 2)
        self.net, self.opt = self.acc.prepare(net, torch.optim.Adam(net.parameters()))

    @torch.no_grad()
    def accuracy(self):
        x, y = torch.randn(6, 4), torch.randint(2, (6,))
        hits = self.acc.gather(self.net(x).argmax(-1) == y)
        return hits.float().mean().item()

    def fit(self):
        for _ in range(2):
            self.acc.backward(nn.functional.cross_entropy(self.net(torch.randn(6, 4)), torch.randint(2, (6,))))
            self.opt.step()
            self.opt.zero_grad()
        self.acc.print("accuracy", self.accuracy())
        self.acc.wait_for_everyone()


if __name__ == "__main__":
    Experiment().fit()
