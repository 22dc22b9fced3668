import _host
import _torch
import torch
from torch import enable_grad, inference_mode, no_grad, set_grad_enabled

__exports_inner__ = True


class Variable:
    def __new__(cls, data, requires_grad=False, volatile=False):
        return data.detach().requires_grad_(requires_grad)

    def __instancecheck__(value):
        return torch.is_tensor(value)


class FunctionCtx:
    saved_tensors = saved_variables = non_differentiable = dirty_tensors = ()
    enabled_at = None

    def save_for_backward(self, *tensors):
        self.saved_tensors = self.saved_variables = tensors

    def mark_dirty(self, *args):
        self.dirty_tensors = args

    def mark_non_differentiable(self, *args):
        self.non_differentiable = args


class Function:
    @classmethod
    def apply(cls, *args, **kwargs):
        ctx = FunctionCtx()
        ctx.needs_input_grad = _host.unknown()
        with no_grad():
            if hasattr(cls, "setup_context"):
                result = cls.forward(*args, **kwargs)
                cls.setup_context(ctx, args, result)
            else:
                result = cls.forward(ctx, *args, **kwargs)
        return _torch.record_function(cls, ctx, args, result)
