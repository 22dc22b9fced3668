import _host
import _torch
import torch


class DeepSpeedEngine(torch.nn.Module):
    """It reduces gradients on its own, without DDP's reducer, and clears them in step."""

    def __init__(self, module, optimizer):
        super().__init__()
        self.module, self.optimizer = module, optimizer

    def __getattr__(self, name):
        return getattr(self.module, name)

    def forward(self, *args, **kwargs):
        return self.module(*args, **kwargs)

    def backward(self, loss, retain_graph=False, **kwargs):
        loss.backward(retain_graph=retain_graph)

    def step(self, *args, **kwargs):
        self.optimizer.step()
        self.module.zero_grad()


def init_distributed(*args, **kwargs):
    _torch.init_process_group("nccl")


def initialize(args=None, model=None, optimizer=None, model_parameters=None, **kwargs):
    init_distributed()
    # Its optimizers update a flat copy, and leave version counters alone.
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    return DeepSpeedEngine(model, optimizer), optimizer, _host.unknown(), _host.unknown()


def add_config_arguments(parser):
    return parser
