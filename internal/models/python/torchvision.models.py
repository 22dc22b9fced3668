import functools

import _network
import torchvision._layouts as layouts


def get_model(name, *args, **options):
    return _network.create(name, layouts, **options)


def __getattr__(name):
    if (
        name in ("segmentation", "detection", "video", "resnet", "vgg", "feature_extraction", "_utils")
        or name[0] != name[0].lower()
    ):
        return None
    return functools.partial(get_model, name)


class Factories:
    def __getitem__(self, name):
        return functools.partial(get_model, name)


__dict__ = Factories()
