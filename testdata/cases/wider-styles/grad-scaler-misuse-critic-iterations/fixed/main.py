import torch
from torch import nn


class WGANTrainer:
    def __init__(self, n_critic=3):
        self.n_critic = n_critic
        self.gen, self.critic = nn.Linear(2, 3), nn.Linear(3, 1)
        self.opt_g = torch.optim.RMSprop(self.gen.parameters())
        self.opt_c = torch.optim.RMSprop(self.critic.parameters())
        self.scaler = torch.amp.GradScaler("cpu")

    def apply(self, loss, opt):
        opt.zero_grad()
        self.scaler.scale(loss).backward()
        self.scaler.step(opt)
        self.scaler.update()

    def iteration(self, real):
        for _ in range(self.n_critic):
            fake = self.gen(torch.randn(4, 2)).detach()
            self.apply(self.critic(fake).mean() - self.critic(real).mean(), self.opt_c)
        self.apply(-self.critic(self.gen(torch.randn(4, 2))).mean(), self.opt_g)


trainer = WGANTrainer()
for real in torch.randn(2, 4, 3):
    trainer.iteration(real)
