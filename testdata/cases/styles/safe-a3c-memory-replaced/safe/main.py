import random
from dataclasses import dataclass, field

import torch
from torch import nn


@dataclass
class Trajectory:
    logps: list = field(default_factory=list)
    rewards: list = field(default_factory=list)


class Worker:
    def __init__(self):
        self.cell, self.pi = nn.LSTMCell(3, 4), nn.Linear(4, 2)
        self.opt = torch.optim.Adam(list(self.cell.parameters()) + list(self.pi.parameters()))
        self.traj, self.done = Trajectory(), True

    def begin(self):
        if self.done:
            self.hx, self.cx = torch.zeros(1, 4), torch.zeros(1, 4)
        else:
            self.hx, self.cx = self.hx.data, self.cx.data

    def act(self):
        self.hx, self.cx = self.cell(torch.randn(1, 3), (self.hx, self.cx))
        d = torch.distributions.Categorical(logits=self.pi(self.hx))
        self.traj.logps.append(d.log_prob(d.sample()))
        self.traj.rewards.append(random.random())
        self.done = random.random() < 0.2

    def learn(self):
        traj, self.traj = self.traj, Trajectory()
        self.opt.zero_grad()
        (-torch.cat(traj.logps) * torch.tensor(traj.rewards)).sum().backward()
        self.opt.step()


w = Worker()
for _ in range(5):
    w.begin()
    for _ in range(3):
        w.act()
        if w.done:
            break
    w.learn()
