import torch
import torch.nn.functional as F
from torch import nn


def descend(opt, loss):
    opt.zero_grad()
    loss.backward()
    opt.step()


class SAC:
    def __init__(self):
        self.actor = nn.Sequential(nn.Linear(3, 8), nn.ReLU(), nn.Linear(8, 2))
        self.critic = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 1))
        self.log_ent = nn.Parameter(torch.zeros(1))
        self.o_actor = torch.optim.Adam(self.actor.parameters())
        self.o_critic = torch.optim.Adam(self.critic.parameters())
        self.o_ent = torch.optim.Adam([self.log_ent])

    def train(self, s, a, y):
        mean, log_std = self.actor(s).split(1, dim=1)
        normal = torch.distributions.Normal(mean, log_std.exp())
        a_pi = normal.rsample()
        logp = normal.log_prob(a_pi)
        ent = self.log_ent.detach().exp()
        descend(self.o_ent, -(self.log_ent * (logp - 1).detach()).mean())
        descend(self.o_critic, F.mse_loss(self.critic(torch.cat([s, a], 1)), y))
        descend(self.o_actor, (ent * logp - self.critic(torch.cat([s, a_pi], 1))).mean())


sac = SAC()
for _ in range(3):
    sac.train(torch.randn(4, 3), torch.randn(4, 1), torch.randn(4, 1))
