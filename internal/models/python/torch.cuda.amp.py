import torch


def autocast(enabled=True, dtype=torch.float16, cache_enabled=True):
    return torch.amp.autocast("cuda", dtype, enabled)


class GradScaler(torch.amp.GradScaler):
    def __init__(self, init_scale=2.0**16, growth_factor=2.0, backoff_factor=0.5, growth_interval=2000, enabled=True):
        super().__init__(enabled=enabled)
