import envs
import torch
from torch import nn
from torch.distributions import Categorical


class AC(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(6, 8), nn.Tanh())
        self.pi, self.v = nn.Linear(8, 2), nn.Linear(8, 1)

    def forward(self, s):
        h = self.body(s)  # expect
        return Categorical(logits=self.pi(h)), self.v(h).squeeze(-1)


ac = AC()
rms = torch.optim.RMSprop(ac.parameters(), 7e-4)
stack = envs.FrameStack(2, 2, 3)
for update in range(2):
    traj = []
    for _ in range(4):
        dist, value = ac(stack.get())  # expect
        a = dist.sample()
        obs, r = envs.step(a)
        stack.push(obs)  # expect
        traj.append((dist.log_prob(a), value, r))
    R, loss = 0.0, 0.0
    for logp, value, r in reversed(traj):
        R = r + 0.99 * R
        adv = R - value
        loss = loss - (logp * adv.detach()).mean() + 0.5 * adv.pow(2).mean()
    rms.zero_grad()
    loss.backward()  # expect
    rms.step()
