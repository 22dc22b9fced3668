"""What the operator table cannot say of the top-level package."""

import contextlib

import _host
import _torch
from torch.amp import GradScaler, autocast
from torch.func import vmap

__exact_tensors__ = True


class Tensor:
    def __new__(cls, *args, **kwargs):
        return _torch.tensor(cls, *args)


class TypedTensor:
    def __new__(cls, *args, **kwargs):
        return _torch.tensor(cls, *args)


class FloatTensor(TypedTensor):
    pass


class DoubleTensor(TypedTensor):
    pass


class HalfTensor(TypedTensor):
    pass


class BFloat16Tensor(TypedTensor):
    pass


class LongTensor(TypedTensor):
    pass


class IntTensor(TypedTensor):
    pass


class ShortTensor(TypedTensor):
    pass


class CharTensor(TypedTensor):
    pass


class ByteTensor(TypedTensor):
    pass


class BoolTensor(TypedTensor):
    pass


class dtype:
    def __init__(self, name, is_floating_point=False, is_complex=False):
        self._dtype, self.is_floating_point, self.is_complex = name, is_floating_point, is_complex

    def __str__(self):
        return "torch." + self._dtype


bool = dtype("bool")
uint8 = dtype("uint8")
int8 = dtype("int8")
int16 = dtype("int16")
int32 = dtype("int32")
int64 = dtype("int64")
float16 = _torch.mixes_types(dtype("float16", True))
bfloat16 = _torch.mixes_types(dtype("bfloat16", True))
float32 = dtype("float32", True)
float64 = _torch.mixes_types(dtype("float64", True))
complex64 = dtype("complex64", is_complex=True)
complex128 = dtype("complex128", is_complex=True)
short = int16
int = int32
long = int64
half = float16
float = float32
double = float64
cfloat = complex64
cdouble = complex128


class device:
    def __new__(cls, type, index=None):
        return _torch.device(type, index)

    def __str__(self):
        return self._text

    def __eq__(self, other):
        if not _host.is_known(other):
            return _host.unknown()
        return isinstance(other, device) and self.type == other.type and self.index == other.index

    def __enter__(self):
        self._outer = _torch.enter_defaults(self, None)
        return self

    def __exit__(self, *exception):
        _torch.leave_defaults(self._outer)


class GradMode(contextlib.ContextDecorator):
    enabled = True

    def __new__(cls, function=None):
        mode = object.__new__(cls)
        return mode(function) if callable(function) else mode

    def _recreate_cm(self):
        return _host.copy(self)

    def __call__(self, function):
        def generate(*args, **kwargs):
            """The mode holds while the generator runs, and not while its consumer does."""
            mode = _host.copy(self)
            mode.__enter__()
            for item in function(*args, **kwargs):
                mode.__exit__()
                yield item
                mode.__enter__()
            mode.__exit__()

        return generate if _host.is_generator(function) else super().__call__(function)

    def __enter__(self):
        self.previous = is_grad_enabled()
        _torch.set_grad_enabled(self.enabled)

    def __exit__(self, *exception):
        _torch.set_grad_enabled(self.previous)


class enable_grad(GradMode):
    pass


class no_grad(GradMode):
    enabled = False


class inference_mode(GradMode):
    def __init__(self, mode=True):
        self.enabled = not mode

    def __enter__(self):
        self.inferred = _torch.is_inference_mode_enabled()
        _torch.set_inference_mode(not self.enabled)
        super().__enter__()

    def __exit__(self, *exception):
        super().__exit__()
        _torch.set_inference_mode(self.inferred)


class set_grad_enabled(contextlib.ContextDecorator):
    """Takes effect at once, also without `with`."""

    def __init__(self, mode):
        self.enabled, self.previous = mode, is_grad_enabled()
        _torch.set_grad_enabled(mode)

    def __call__(self, function):
        self.__exit__()
        mode = GradMode()
        mode.enabled = self.enabled
        return mode(function)

    def __enter__(self):
        _torch.set_grad_enabled(self.enabled)

    def __exit__(self, *exception):
        _torch.set_grad_enabled(self.previous)


is_grad_enabled = _torch.is_grad_enabled
is_inference_mode_enabled = _torch.is_inference_mode_enabled


def compile(model=None, **options):
    """A compiled module stays the same object, so that every wrapper and framework still knows it."""
    if model is None:
        return lambda model: compile(model, **options)
    backend = options.get("backend", "inductor")
    if not _host.is_known(model) or not _host.is_known(backend) or backend == "eager" or options.get("disable"):
        return model
    if not _torch.is_module(model):
        return _compiled(model)
    model._orig_mod = model
    model.compile()
    return model


def _compiled(function):
    def run(*args, **kwargs):
        began = _torch.clock()
        result = function(*args, **kwargs)
        _torch.fuse(result, began)
        return result

    return run


def load(*args, **kwargs):
    return _host.unknown()


def removed_function(*args, **kwargs):
    return _torch.summarize((), args, ())


# Differentiable functions that older projects use, and that the operator table's PyTorch no longer has.
symeig = eig = solve = lstsq = gesv = potrf = rfft = irfft = ifft = removed_function
