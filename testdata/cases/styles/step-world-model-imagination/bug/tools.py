import torch


class Opt:
    def __init__(self, module, lr, clip=100.0):
        self._params = list(module.parameters())
        self._opt = torch.optim.Adam(self._params, lr=lr)
        self._clip = clip

    def __call__(self, loss):
        self._opt.zero_grad()
        loss.backward(retain_graph=True)  # expect
        norm = torch.nn.utils.clip_grad_norm_(self._params, self._clip)
        self._opt.step()  # expect
        return {"loss": loss.item(), "norm": norm.item()}
