import _host
from torch.utils.data import Dataset
from torchvision.transforms import _Picture


class _Labelled(Dataset):
    """Pictures with the number of their class."""

    _sizes = (3, None, None)

    def __init__(self, root=None, train=True, transform=None, target_transform=None, *args, **kwargs):
        self.root, self.train, self.transform, self.target_transform = root, train, transform, target_transform

    def __getattr__(self, name):
        return vars(self).setdefault(name, _host.unknown())

    def __getitem__(self, index):
        picture, label = _Picture(self._sizes), len(_host.unknown())
        return (
            picture if self.transform is None else self.transform(picture),
            label if self.target_transform is None else self.target_transform(label),
        )


class MNIST(_Labelled):
    _sizes = (1, 28, 28)


class FashionMNIST(MNIST):
    pass


class CIFAR10(_Labelled):
    _sizes = (3, 32, 32)


class CIFAR100(CIFAR10):
    pass


class ImageFolder(_Labelled):
    def __init__(self, root=None, transform=None, target_transform=None, loader=None, *args, **kwargs):
        _Labelled.__init__(self, root, True, transform, target_transform)
        if not _host.is_known(loader) or loader is not None:
            self._sizes = None
