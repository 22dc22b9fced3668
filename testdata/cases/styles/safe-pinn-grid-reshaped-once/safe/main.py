import torch
from torch import nn


class Heat:
    def __init__(self, n=6):
        self.x = torch.linspace(0, 1, n, requires_grad=True).view(-1, 1)
        self.t = torch.rand(n, requires_grad=True).unsqueeze(1)
        self.xt = torch.cat([self.x, self.t], 1)
        self.u = nn.Sequential(nn.Linear(2, 8), nn.Tanh(), nn.Linear(8, 1))
        self.lbfgs = torch.optim.LBFGS(self.u.parameters(), max_iter=3)
        self.calls = 0

    @staticmethod
    def d(f, wrt):
        return torch.autograd.grad(f, wrt, grad_outputs=torch.ones_like(f), create_graph=True)[0]

    def closure(self):
        self.lbfgs.zero_grad()
        u = self.u(self.xt)
        self.loss = (self.d(u, self.t) - 0.1 * self.d(self.d(u, self.x), self.x)).pow(2).mean()
        self.loss.backward()
        self.calls += 1
        return self.loss

    def solve(self):
        for _ in range(2):
            self.lbfgs.step(self.closure)


problem = Heat()
problem.solve()
print(problem.calls, problem.loss.item())
