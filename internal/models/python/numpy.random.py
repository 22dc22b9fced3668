import random

import _host
import _torch


def choice(a, size=None, replace=True, p=None):
    # Objects, such as the clients of a round, come back as they are.
    if not _host.is_known(a) or not isinstance(a, list) or not a or not _host.is_known(a[0]) or isinstance(a[0], (int, float, str)):
        return _torch.data(False)
    return random.choice(a) if size is None else random.sample(a, size)
