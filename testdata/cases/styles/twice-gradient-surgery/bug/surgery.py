import torch


class Projected:
    def __init__(self, inner):
        self._inner = inner

    def _params(self):
        return [p for g in self._inner.param_groups for p in g["params"]]

    def _flat_grad(self):
        return torch.cat([(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in self._params()])

    def minimise(self, objectives):
        rows = []
        for obj in objectives:
            self._inner.zero_grad()
            obj.backward()  # expect
            rows.append(self._flat_grad())
        a, b = rows
        a = a - torch.clamp(a @ b, max=0) / (b @ b) * b
        for p, g in zip(self._params(), (a + b).split([p.numel() for p in self._params()])):
            p.grad = g.view_as(p)
        self._inner.step()
