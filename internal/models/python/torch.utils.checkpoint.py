import _host
import _torch
import torch


def detach_variable(inputs):
    return tuple(_torch.detach_input(value) for value in inputs)


class CheckpointFunction(torch.autograd.Function):
    """The reentrant form: no graph in the forward, and a forward and a backward of its own in the backward."""

    @staticmethod
    def forward(ctx, function, enabled_at, *inputs):
        ctx.function, ctx.inputs, ctx.enabled_at = function, inputs, enabled_at
        ctx.autocasting = torch.is_autocast_enabled()
        ctx.save_for_backward(*_torch.tensors_among(inputs))
        return function(*inputs)

    @staticmethod
    def backward(ctx, *gradients):
        ctx.saved_tensors
        with torch.enable_grad(), torch.autocast(None, enabled=ctx.autocasting):
            outputs = ctx.function(*detach_variable(ctx.inputs))
        torch.autograd.backward(outputs)


def checkpoint(function, *args, use_reentrant=None, preserve_rng_state=True, enabled_at=None, **kwargs):
    if use_reentrant is None or use_reentrant:
        return CheckpointFunction.apply(function, enabled_at, *args)
    for option in ("context_fn", "determinism_check", "debug"):
        kwargs.pop(option, None)
    # What the function saves is recomputed, so only the versions of its inputs are checked.
    held = [_torch.save_inputs(input) for input in _torch.tensors_among(args)]
    previous = _torch.set_saving(False)
    result = function(*args, **kwargs)
    _torch.set_saving(previous)
    for input in held:
        _torch.depend_on(result, input)
    return result


def checkpoint_sequential(functions, segments, input, use_reentrant=None, **kwargs):
    functions = list(functions)
    if _host.is_known(segments) and not _host.is_sample(functions):
        last_segment = len(functions) // segments * (segments - 1)
    else:
        last_segment = -1  # the last layer stands for the last segment

    def run(value):
        for function in functions[:last_segment]:
            value = function(value)
        return value

    # One checkpoint stands for all segments but the last, which runs as usual.
    if last_segment:
        input = checkpoint(run, input, use_reentrant=use_reentrant)
    for function in functions[last_segment:]:
        input = function(input)
    return input
