import lightning as L
import torch
from torch import nn


class WGAN(L.LightningModule):
    n_critic = 2

    def __init__(self):
        super().__init__()
        self.automatic_optimization = False
        self.g = nn.Sequential(nn.Linear(2, 6), nn.ReLU(), nn.Linear(6, 3))
        self.f = nn.Sequential(nn.Linear(3, 6), nn.Tanh(), nn.Linear(6, 1))

    def configure_optimizers(self):
        return torch.optim.RMSprop(self.g.parameters(), 5e-5), torch.optim.RMSprop(self.f.parameters(), 5e-5)

    def penalty(self, real, fake):
        mix = torch.lerp(real, fake, torch.rand(len(real), 1)).requires_grad_(True)
        (slope,) = torch.autograd.grad(self.f(mix).sum(), mix, create_graph=True)
        return (slope.norm(2, dim=1) - 1).pow(2).mean()

    def training_step(self, real):
        opt_g, opt_f = self.optimizers()
        fake = self.g(torch.randn(len(real), 2))
        held = fake.detach()
        for _ in range(self.n_critic):
            opt_f.zero_grad()
            self.manual_backward(self.f(held).mean() - self.f(real).mean() + 10 * self.penalty(real, held))
            opt_f.step()
        opt_g.zero_grad()
        self.manual_backward(-self.f(fake).mean())
        opt_g.step()


trainer = L.Trainer(max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False)
trainer.fit(WGAN(), torch.utils.data.DataLoader(torch.randn(8, 3), batch_size=4))
