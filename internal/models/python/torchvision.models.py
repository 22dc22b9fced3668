import functools

import _host
import _network


def __getattr__(name):
    if (
        name in ("segmentation", "detection", "video", "resnet", "vgg", "feature_extraction")
        or name[0] != name[0].lower()
    ):
        return None
    return functools.partial(_network.create, name)


class Factories:
    def __getitem__(self, name):
        return functools.partial(_network.create, name)


get_model = _network.create
__dict__ = Factories()
