import torch
from torch import nn
from torch.autograd import Variable


class Agent:
    def __init__(self):
        self.q = nn.Linear(3, 2)
        self.opt = torch.optim.SGD(self.q.parameters(), 0.1)

    @torch.no_grad()
    def values(self, state):
        return self.q(state)

    def replay(self, s, a, r, s2):
        target = r + 0.9 * self.values(s2).amax(1, keepdim=True)
        loss = nn.functional.smooth_l1_loss(self.q(s).gather(1, a), target)
        self.opt.zero_grad()
        loss.backward()
        self.opt.step()


agent = Agent()
before = agent.q.weight.detach().clone()
for _ in range(3):
    agent.replay(torch.randn(4, 3), torch.randint(2, (4, 1)), torch.rand(4, 1), torch.randn(4, 3))
assert not torch.equal(before, agent.q.weight), "policy did not learn"
