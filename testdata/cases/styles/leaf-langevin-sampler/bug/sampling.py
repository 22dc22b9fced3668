import torch


class Langevin:
    def __init__(self, energy, steps=3, step_size=0.1, sigma=0.005):
        self.energy = energy
        self.steps, self.step_size, self.sigma = steps, step_size, sigma

    def __call__(self, shape):
        x = torch.rand(shape) * 2 - 1
        for _ in range(self.steps):
            x.requires_grad = True
            x.add_(self.sigma * torch.randn_like(x))  # expect
            (g,) = torch.autograd.grad(self.energy(x).sum(), x)
            x = (x - self.step_size * g).clamp(-1, 1).detach()
        return x
