"""The devices, dtypes and shapes of what other models summarise. An outline is a tensor that has only those."""

import _host
import _torch
import torch

__outlines_tensors__ = True


def run_network(network, input, output):
    return _torch.run_network(network, input, output)


def check_lengths(lengths):
    _torch.check_lengths(lengths)


def product(name, input, weight, width, out_width, raises):
    """A layer that maps the last dimension."""
    _torch.with_size(name, input, -1, width, raises)
    return _torch.outline(_torch.meet(name, input, weight), sizes=(..., out_width))


def recurrent(layer, input, states):
    """The output and the last states. Each of the given states comes with its width."""
    name, weight = type(layer).__name__, layer._weights
    width = layer._directions * states[0][1]
    output = product(name, input, weight, layer.input_size, width, "RuntimeError: input.size(-1) must be equal to input_size")
    depth, rank = layer._directions * layer.num_layers, _torch.rank(input)
    if rank == 3 and _host.is_known(layer.batch_first):
        front = (depth, input.size(0 if layer.batch_first else 1))
    elif rank == 2:
        front = (depth,)
    else:
        return output, [_torch.outline(_torch.outline(output, sizes=None), sizes=(..., size)) for _, size in states]
    for state, size in states:
        if _torch.rank(state) == rank:
            _torch.meet(name, state, weight)
            for dim, wanted in enumerate((*front, size)):
                _torch.with_size(name, state, dim, wanted, "RuntimeError: Expected hidden size")
    return output, [_torch.outline(output, sizes=(*front, size)) for _, size in states]


def cell(layer, input, state):
    name = type(layer).__name__
    _torch.meet(name, state, layer._weights)
    _torch.with_size(name, state, -1, layer.hidden_size, "RuntimeError: hidden0 has inconsistent hidden_size")
    return product(name, input, layer._weights, layer.input_size, layer.hidden_size, "RuntimeError: input has inconsistent input_size")


def attention(layer, query, width):
    return product(type(layer).__name__, query, layer._weights, width, width, "AssertionError: was expecting embedding dimension")


def broadcast(first, second):
    """Of two numbers, a tensor without dimensions."""
    return _torch.outline(torch.as_tensor(_torch.outline(first) * 1.0 + _torch.outline(second)))


def log_probability(batch, value):
    """Of a class, under a distribution with that batch shape."""
    return _torch.outline(batch + _torch.outline(value, dtype=batch.dtype, device=batch.device))


def default():
    """On the device, and of the dtype, that factories use."""
    return torch.empty(())


def weights(device, dtype):
    return _torch.statistics(None, device, dtype)
