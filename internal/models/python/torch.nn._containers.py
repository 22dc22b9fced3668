import _host
import _torch
from torch.nn._module import Module, Parameter

__exact_tensors__ = True


class ModuleList(Module):
    def __init__(self, modules=None):
        vars(self).update(_built_at=_torch.here(), _items=[] if modules is None else list(modules))

    def __setattr__(self, name, value):
        """Assigning to a child's name, which may be its index, replaces the child."""
        if _host.is_known(name) and name.isdigit() and int(name) < len(self._items):
            self._items[int(name)] = value
            return
        if name in vars(self) and name != "training":
            old = vars(self)[name]
            self._items[:] = [value if item is old else item for item in self._items]
        vars(self)[name] = value

    def add_module(self, name, module):
        if not _host.is_known(name) or not name.isdigit():
            is_new = not _host.is_known(name) or name not in vars(self)
        else:
            is_new = int(name) >= len(self._items)
        if is_new:
            vars(self)[name] = module
            self._items.append(module)
        else:
            setattr(self, name, module)

    def __iter__(self):
        return self._items

    def __len__(self):
        return len(self._items)

    def __getitem__(self, index):
        return ModuleList(self._items[index]) if isinstance(index, slice) else self._items[index]

    def __setitem__(self, index, module):
        self._items[index] = module

    def __delitem__(self, index):
        del self._items[index]

    def __add__(self, other):
        return ModuleList([*self._items, *other])

    def append(self, module):
        self._items.append(module)
        return self

    def insert(self, index, module):
        self._items.insert(index, module)

    def extend(self, modules):
        self._items.extend(modules)
        return self

    def pop(self, key):
        return self._items.pop(key)

    __iadd__ = extend


def as_parameter(value):
    """The containers of parameters wrap a plain tensor."""
    is_plain = _torch.is_parameter(value) and not isinstance(value, Parameter)
    return Parameter(value) if is_plain else value


class ParameterList(ModuleList):
    def __init__(self, values=None):
        ModuleList.__init__(self, None if values is None else [as_parameter(value) for value in values])

    def __setitem__(self, index, value):
        self._items[index] = as_parameter(value)

    def append(self, value):
        return ModuleList.append(self, as_parameter(value))

    def extend(self, values):
        return ModuleList.extend(self, [as_parameter(value) for value in values])


class Sequential(ModuleList):
    def __init__(self, *modules):
        if len(modules) == 1 and _host.is_known(modules[0]) and isinstance(modules[0], dict):
            ModuleList.__init__(self)
            for name, module in modules[0].items():
                self.add_module(name, module)
        else:
            ModuleList.__init__(self, modules)

    def __getitem__(self, index):
        return Sequential(*self._items[index]) if isinstance(index, slice) else self._items[index]

    def forward(self, input):
        for module in self._items:
            input = module(input)
        return input


class ModuleDict(Module):
    def __init__(self, modules=None):
        Module.__init__(self)
        self._items = {} if modules is None else dict(modules)

    def __getattr__(self, name):
        if name not in self._items:
            raise AttributeError(name)
        return self._items[name]

    def __getitem__(self, key):
        return self._items[key]

    def __setitem__(self, key, module):
        self._items[key] = module

    def __contains__(self, key):
        return key in self._items

    def __len__(self):
        return len(self._items)

    def keys(self):
        return self._items.keys()

    def values(self):
        return self._items.values()

    def items(self):
        return self._items.items()

    def update(self, modules):
        self._items.update(modules)

    __iter__ = keys
    add_module = __setitem__


class ParameterDict(ModuleDict):
    def __init__(self, parameters=None):
        ModuleDict.__init__(self, parameters)
        self.update(self._items)

    def __setitem__(self, key, value):
        self._items[key] = as_parameter(value)

    def update(self, parameters):
        self._items.update({key: as_parameter(value) for key, value in dict(parameters).items()})
