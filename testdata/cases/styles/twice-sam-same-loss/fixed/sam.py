import torch


class Sharp(torch.optim.SGD):
    rho = 0.05

    @torch.no_grad()
    def climb(self):
        self.moves = []
        for group in self.param_groups:
            for p in group["params"]:
                e = self.rho * p.grad / (p.grad.norm() + 1e-12)
                p.data.add_(e)
                self.moves.append((p, e))
        self.zero_grad()

    @torch.no_grad()
    def descend(self):
        for p, e in self.moves:
            p.data.sub_(e)
        self.step()
        self.zero_grad()
