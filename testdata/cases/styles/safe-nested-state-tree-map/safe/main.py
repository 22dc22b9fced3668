import torch
from torch import nn
from tree import tree_map


class Controller(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.LSTM(3, 4)
        self.out = nn.Linear(4, 3)

    def forward(self, x, state):
        y, core = self.rnn(x, state["core"])
        trace = 0.9 * state["trace"] + y.mean(0)
        return self.out(y + trace), {"core": core, "trace": trace, "t": state["t"] + len(x)}


net = Controller()
opt = torch.optim.RMSprop(net.parameters())
state = {"core": None, "trace": torch.zeros(2, 4), "t": 0}
for segment in torch.randn(12, 2, 3).split(4):
    y, state = net(segment, tree_map(torch.Tensor.detach, state))
    opt.zero_grad()
    (y - segment).pow(2).mean().backward()
    opt.step()
