import torch
from ppo import PPO
from torch import nn


@torch.no_grad()
def collect(algo, n):
    states = torch.randn(n, 4)
    actions = torch.multinomial(algo.net(states).softmax(-1), 1).squeeze(1)
    return states, actions, algo.evaluate(states, actions), torch.randn(n)


algo = PPO(nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 3)))
for iteration in range(2):
    algo.update(*collect(algo, 6))
