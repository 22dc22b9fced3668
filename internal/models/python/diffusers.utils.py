import _host
from diffusers import BaseOutput, is_compiled_module

__exports_inner__ = True


def is_torch_version(operation, version):
    """Code that is copied from diffusers keeps its ways for old releases. They are followed only where a pin demands it."""
    is_first_of_release = version.split(".")[2:] in ([], ["0"])
    if not is_first_of_release or operation not in (">=", "<"):
        return _host.unknown()
    return _host.surely_below("torch", version) == (operation == "<")
