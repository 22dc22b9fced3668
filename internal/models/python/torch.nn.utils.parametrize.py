import _host
from torch import nn
from torch.nn.utils._recomputed import can_replace


class ParametrizationList(nn.ModuleList):
    def forward(self):
        tensor = self.original
        for parametrization in self._items:
            tensor = parametrization(tensor)
        return tensor


def is_parametrized(module, tensor_name=None):
    if not _host.is_known(module):
        return _host.unknown()
    names = vars(module).get("parametrizations", ())
    return len(names) > 0 if tensor_name is None else tensor_name in names


def register_parametrization(module, tensor_name, parametrization, *, unsafe=False):
    if can_replace(module, tensor_name):
        steps = ParametrizationList([parametrization])
        steps.original = getattr(module, tensor_name)
        delattr(module, tensor_name)
        vars(module).setdefault("parametrizations", nn.ModuleDict())[tensor_name] = steps
    elif _host.is_known(module) and is_parametrized(module, tensor_name):
        module.parametrizations[tensor_name].append(parametrization)
    return module


def remove_parametrizations(module, tensor_name, leave_parametrized=True):
    if _host.is_known(module) and is_parametrized(module, tensor_name):
        setattr(module, tensor_name, module.parametrizations._items.pop(tensor_name).original)
    return module
