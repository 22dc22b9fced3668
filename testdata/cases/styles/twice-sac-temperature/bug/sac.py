import torch
from torch import nn


class Actor(nn.Module):
    def __init__(self, n_s, n_a):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(n_s, 8), nn.ReLU(), nn.Linear(8, 2 * n_a))

    def forward(self, s):
        mu, log_std = self.trunk(s).chunk(2, -1)
        pi = torch.distributions.Normal(mu, log_std.clamp(-5, 2).exp())
        u = pi.rsample()
        a = torch.tanh(u)
        return a, (pi.log_prob(u) - torch.log(1 - a.pow(2) + 1e-6)).sum(-1, keepdim=True)


class Agent:
    def __init__(self, n_s, n_a, learn_alpha=True):
        self.actor = Actor(n_s, n_a)
        self.q = nn.Linear(n_s + n_a, 1)
        self.log_alpha = torch.zeros(1, requires_grad=True)
        self.H = -n_a
        self.learn_alpha = learn_alpha
        self.pi_opt = torch.optim.Adam(self.actor.parameters())
        self.al_opt = torch.optim.Adam([self.log_alpha])

    @property
    def alpha(self):
        return self.log_alpha.exp()

    def improve(self, s):
        a, logp = self.actor(s)
        j_pi = (self.alpha.detach() * logp - self.q(torch.cat([s, a], -1))).mean()
        self.pi_opt.zero_grad()
        j_pi.backward()  # expect
        self.pi_opt.step()
        if self.learn_alpha:
            j_al = (self.alpha * (-logp - self.H)).mean()  # expect
            self.al_opt.zero_grad()
            j_al.backward()  # expect
            self.al_opt.step()
