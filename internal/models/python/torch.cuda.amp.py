import torch


def autocast(enabled=True, *args, **kwargs):
    return torch.amp.autocast("cuda", enabled=enabled)


class GradScaler(torch.amp.GradScaler):
    def __init__(self, *args, enabled=True, **kwargs):
        super().__init__(enabled=enabled)
