import torch
from torch import nn


class BaseAgent:
    def evaluate(self, episodes):
        self.net.eval()
        with torch.inference_mode():
            return sum(self.net(torch.randn(1, 3)).max().item() for _ in range(episodes))

    def run(self, rounds):
        self.net.train()
        for _ in range(rounds):
            self.update(torch.randn(6, 3), torch.randint(2, (6,)))
            print(self.evaluate(2))


class Cloning(BaseAgent):
    def __init__(self):
        self.net = nn.Sequential(nn.BatchNorm1d(3), nn.Linear(3, 6), nn.ReLU(), nn.Dropout(0.1), nn.Linear(6, 2))
        self.opt = torch.optim.Adam(self.net.parameters())

    def update(self, obs, expert):
        self.net.train()
        loss = nn.functional.cross_entropy(self.net(obs), expert)
        self.opt.zero_grad()
        loss.backward()
        self.opt.step()


agent = Cloning()
agent.run(3)
assert agent.net[0].num_batches_tracked == 3, "statistics missed some batches"
