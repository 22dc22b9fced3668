import _host
import _torch
import torch
from torch import nn


class _Picture:
    """An image of PIL's with 8 bits for each channel. Its sizes are the channels, the height and the width, or None."""

    def __init__(self, sizes):
        self._sizes = sizes

    def __getattr__(self, name):
        return _host.unknown()


def _is_picture(image):
    return _host.is_known(image) and isinstance(image, _Picture) and image._sizes is not None


class Compose:
    def __init__(self, transforms):
        self.transforms = transforms

    def __call__(self, image):
        for transform in self.transforms:
            image = transform(image)
        return image


class ToTensor:
    def __call__(self, image):
        """An array of floats, or a picture with more bits, keeps its dtype."""
        if _is_picture(image):
            return _torch.outline(None, device="cpu", dtype=torch.float32, sizes=image._sizes)
        return _torch.outline(None, device="cpu", sizes=(None, None, None))


class _Transform(nn.Module):
    """A transform has no parameters, so its result has a graph only if its input has."""

    def __init__(self, *args, **kwargs):
        super().__init__()


class Normalize(_Transform):
    def forward(self, image):
        return _torch.describe(torch.clone(image), image)


class Resize(_Transform):
    def forward(self, image):
        if _is_picture(image):
            return _Picture((image._sizes[0], None, None))
        return _torch.describe(torch.clone(image), _torch.outline(image, sizes=None))
