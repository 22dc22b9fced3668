import random
from itertools import count

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.distributions import Categorical


class Policy(nn.Module):
    def __init__(self):
        super().__init__()
        self.l1 = nn.Linear(4, 8)
        self.l2 = nn.Linear(8, 2)
        self.tape = []
        self.payoffs = []

    def forward(self, x):
        return F.softmax(self.l2(F.relu(self.l1(x))), dim=-1)


policy = Policy()
optimizer = torch.optim.Adam(policy.parameters(), lr=1e-2)


def choose(state):
    m = Categorical(policy(torch.tensor(state)))
    action = m.sample()
    policy.tape.append(m.log_prob(action))
    return action.item()


def wrap_up(gamma=0.99):
    G, returns = 0, []
    for r in policy.payoffs[::-1]:
        G = r + gamma * G
        returns.insert(0, G)
    terms = [-lp * G for lp, G in zip(policy.tape, returns)]
    optimizer.zero_grad()
    torch.stack(terms).sum().backward()
    optimizer.step()
    del policy.payoffs[:]
    del policy.tape[:]


for i_episode in range(3):
    for t in count():
        a = choose([random.random() for _ in range(4)])
        policy.payoffs.append(float(a))
        if t > 2:
            break
    wrap_up()
