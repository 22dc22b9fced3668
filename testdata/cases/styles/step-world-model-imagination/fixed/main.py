import tools
import torch
from torch import nn


class World(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell = nn.GRUCell(3, 5)
        self.decode = nn.Linear(5, 3)

    def observe(self, obs):
        h, hs = None, []
        for o in obs.unbind(0):
            h = self.cell(o, h)
            hs.append(h)
        return torch.stack(hs)


class Dreamer:
    def __init__(self):
        self.wm, self.value = World(), nn.Linear(5, 1)
        self.wm_opt, self.value_opt = tools.Opt(self.wm, 3e-4), tools.Opt(self.value, 8e-5)

    def train(self, obs, ret):
        post = self.wm.observe(obs)
        metrics = {"model": self.wm_opt((self.wm.decode(post) - obs).square().mean())}
        start = post.flatten(0, 1).detach()
        metrics["value"] = self.value_opt((self.value(start) - ret).square().mean())
        return metrics


agent = Dreamer()
for _ in range(2):
    print(agent.train(torch.randn(4, 2, 3), torch.randn(8, 1)))
