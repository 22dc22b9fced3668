import torch


class Rollouts:
    def __init__(self, T, n, d):
        self.obs = torch.zeros(T + 1, n, d)
        self.actions = torch.zeros(T, n, 1, dtype=torch.long)
        self.returns = torch.zeros(T + 1, n, 1)
        self.T, self.t = T, 0

    def insert(self, obs, action, reward):
        self.obs[self.t + 1].copy_(obs)
        self.actions[self.t].copy_(action)
        self.returns[self.t] = reward
        self.t = (self.t + 1) % self.T

    def discount(self, gamma):
        for t in reversed(range(self.T)):
            self.returns[t] += gamma * self.returns[t + 1]

    def after_update(self):
        self.obs[0].copy_(self.obs[-1])
