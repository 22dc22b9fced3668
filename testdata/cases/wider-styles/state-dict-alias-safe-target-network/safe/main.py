import io

import torch
from torch import nn


class DQN:
    def __init__(self):
        self.q, self.target, self.avg = nn.Linear(3, 2), nn.Linear(3, 2), nn.Linear(3, 2)
        self.opt = torch.optim.SGD(self.q.parameters(), 0.1)
        self.live = self.q.state_dict()

    def snapshot(self):
        blob = io.BytesIO()
        torch.save({"q": self.q.state_dict(), "opt": self.opt.state_dict()}, blob)
        return blob.getvalue()

    def learn(self, t):
        with torch.no_grad():
            y = 1 + 0.9 * self.target(torch.randn(4, 3)).max(1).values
        self.opt.zero_grad()
        (self.q(torch.randn(4, 3))[:, 0] - y).square().mean().backward()
        self.opt.step()
        for name, value in self.avg.state_dict().items():
            value.lerp_(self.live[name], 0.1)
        if t % 2 == 0:
            self.target.load_state_dict(self.q.state_dict())


agent = DQN()
first_bias, saved = agent.q.bias.tolist(), agent.snapshot()
for t in range(4):
    agent.learn(t)
agent.q.load_state_dict(torch.load(io.BytesIO(saved))["q"])
assert agent.q.bias.tolist() == first_bias, "the snapshot changed"
