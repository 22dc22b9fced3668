import builtins

import _host
import _torch
import torch

__exact_tensors__ = True


class Parameter(torch.Tensor):
    def __new__(cls, data=None, requires_grad=True):
        return _torch.parameter(data, requires_grad)


class Buffer(torch.Tensor):
    def __new__(cls, data=None, *, persistent=True):
        return _torch.register(_torch.buffer(data))


class RemovableHandle:
    def __init__(self, hooks, function, prepend=False, with_kwargs=False):
        self.hooks, self.function, self.with_kwargs = hooks, function, with_kwargs
        if prepend:
            hooks.insert(0, self)
        else:
            hooks.append(self)

    def remove(self):
        if self in self.hooks:
            self.hooks.remove(self)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.remove()


class Members(builtins.Namespace):
    """_modules, _parameters or _buffers."""

    def __init__(self, owner, listed):
        self.owner, self.listed = owner, dict(listed)

    def __getitem__(self, name):
        return self.listed[name] if name in self.listed else getattr(self.owner, name)

    def __delitem__(self, name):
        delattr(self.owner, name)

    def pop(self, name, default=None):
        member = self.listed.get(name, default)
        del self[name]
        return member

    def __len__(self):
        return len(self.listed)

    def keys(self):
        return self.listed.keys()

    def values(self):
        return self.listed.values()


class Parameters(Members):
    def __setitem__(self, name, value):
        """Meta-learning puts computed tensors here, and they count as parameters."""
        vars(self.owner).setdefault("_parameter_names", {})[name] = True
        setattr(self.owner, name, value)


def hook_views(value, hook):
    if _host.is_known(value) and type(value) is tuple:
        return tuple(_torch.hook_view(item, hook.registered_at) for item in value)
    return _torch.hook_view(value, hook.registered_at)


def begin_compiled(module, args):
    module._compiled_call_began = _torch.clock()


def end_compiled(module, args, output):
    _torch.fuse(output, module._compiled_call_began)


class Module:
    training = True
    # A hook may be registered on some paths only. The name is one that no project gives to a list of its own.
    _hooks_of_model_ = ((), (), ())

    def __init__(self, *args, **kwargs):
        self._built_at = _torch.here()

    __call__ = _torch.call_module
    parameters = _torch.parameters
    named_parameters = _torch.named_parameters
    buffers = _torch.buffers
    named_buffers = _torch.named_buffers
    modules = _torch.modules
    named_modules = _torch.named_modules
    children = _torch.children
    named_children = _torch.named_children
    requires_grad_ = _torch.requires_grad
    train = _torch.set_mode

    def to(self, *args, **kwargs):
        return _torch.convert(self, "to", *args, **kwargs)

    def to_empty(self, *, device, recurse=True):
        return _torch.convert(self, "to", device)

    def cuda(self, device=None):
        return _torch.convert(self, "cuda")

    def cpu(self):
        return _torch.convert(self, "cpu")

    def float(self):
        return _torch.convert(self, "float")

    def double(self):
        return _torch.mixes_types(_torch.convert(self, "double"))

    def half(self):
        return _torch.mixes_types(_torch.convert(self, "half"))

    def bfloat16(self):
        return _torch.mixes_types(_torch.convert(self, "bfloat16"))

    def type(self, dst_type):
        return _torch.mixes_types(_torch.convert(self, "type", dst_type))

    def share_memory(self):
        return self

    def _apply(self, fn, recurse=True):
        return self

    def compile(self, *args, **options):
        self.register_forward_pre_hook(begin_compiled)
        self.register_forward_hook(end_compiled)

    def eval(self):
        self.train(False)
        return self

    def zero_grad(self, set_to_none=None):
        _torch.zero_grad(self.parameters(), set_to_none)

    def apply(self, fn):
        for module in reversed(self.modules()):
            fn(module)
        return self

    def add_module(self, name, module):
        setattr(self, name, module)

    register_module = register_parameter = add_module

    def _name_buffer(self, name):
        vars(self).setdefault("_buffer_names", {})[name] = True

    def register_buffer(self, name, tensor, persistent=True):
        self._name_buffer(name)
        setattr(self, name, _host.keep(_torch.register(tensor), named=True))

    def get_submodule(self, target):
        for name in target.split(".") if target else ():
            self = self[int(name)] if name.isdigit() else getattr(self, name)
        return self

    get_parameter = get_buffer = get_submodule

    @property
    def _modules(self):
        return Members(self, self.named_children())

    @property
    def _parameters(self):
        return Parameters(self, self.named_parameters("", False))

    @property
    def _buffers(self):
        return Members(self, self.named_buffers("", False))

    def state_dict(self, destination=None, prefix="", keep_vars=False):
        state = dict([*self.named_parameters(), *self.named_buffers()]) if keep_vars else _torch.state_dict(self)
        if prefix:
            state = {prefix + name: value for name, value in state.items()}
        if destination is None:
            return state
        destination.update(state)
        return destination

    def load_state_dict(self, state_dict, strict=True, assign=False):
        _torch.load_state(self, state_dict, assign)
        if not _host.is_known(assign) or assign:
            _torch.relocate(self, _host.unknown(), _host.unknown())
        if assign is True and strict is True:
            _torch.replace_parameters(self.parameters())
        return _host.unknown()

    def _hook_lists(self):
        return vars(self).setdefault("_hooks_of_model_", ([], [], []))

    def register_forward_pre_hook(self, hook, *, prepend=False, with_kwargs=False):
        return RemovableHandle(self._hook_lists()[0], hook, prepend, with_kwargs)

    def register_forward_hook(self, hook, *, prepend=False, with_kwargs=False, always_call=False):
        return RemovableHandle(self._hook_lists()[1], hook, prepend, with_kwargs)

    def register_full_backward_hook(self, hook, prepend=False):
        _torch.call_later(hook)
        _torch.watch_gradients()
        handle = RemovableHandle(self._hook_lists()[2], hook)
        handle.registered_at = _torch.here()
        return handle

    register_full_backward_pre_hook = register_full_backward_hook

    def register_backward_hook(self, hook):
        _torch.call_later(hook)
        _torch.watch_gradients()
        return RemovableHandle([], hook)

    def _forward_with_hooks(self, *args, **kwargs):
        before, after, backward = self._hooks_of_model_
        for hook in list(before):
            if hook.with_kwargs:
                replaced = hook.function(self, args, kwargs)
                if replaced is not None:
                    args, kwargs = replaced
            else:
                replaced = hook.function(self, args)
                if replaced is not None:
                    args = replaced if isinstance(replaced, tuple) else (replaced,)
        for hook in backward[:1]:
            args = hook_views(args, hook)
        output = self.forward(*args, **kwargs)
        for hook in list(after):
            replaced = (
                hook.function(self, args, kwargs, output) if hook.with_kwargs else hook.function(self, args, output)
            )
            if replaced is not None:
                output = replaced
        for hook in backward[:1]:
            output = hook_views(output, hook)
        return output
