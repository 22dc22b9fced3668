import _host
import _torch
import torch


def tied_names(module, tensors):
    """Adds the other names of each parameter that is replaced."""
    originals = {name: module.get_parameter(name) for name in tensors}
    more = {}
    for path, owner in _torch.named_modules(module):
        for attribute, parameter in _torch.named_parameters(owner, "", False) if _host.is_known(owner) else ():
            name = f"{path}.{attribute}" if path else attribute
            if _host.is_known(name) and name not in tensors:
                for given, original in originals.items():
                    if original is parameter:
                        more[name] = tensors[given]
    return {**tensors, **more}


def swap(module, tensors):
    """Puts tensors in place of a module's own, and returns those."""
    previous = {}
    for name, tensor in tensors.items():
        path, _, attribute = name.rpartition(".")
        owner = module.get_submodule(path)
        previous[name] = getattr(owner, attribute)
        setattr(owner, attribute, tensor)
    return previous


def functional_call(module, parameter_and_buffer_dicts, args=(), kwargs=None, *, tie_weights=True, strict=False):
    tensors = parameter_and_buffer_dicts
    if isinstance(tensors, (tuple, list)):
        tensors = {name: tensor for part in tensors for name, tensor in part.items()}
    if not _host.is_known(module) or not _host.is_known(tensors) or not all(_host.is_known(name) for name in tensors):
        return _host.unknown()(tensors, args)
    previous = swap(module, tied_names(module, tensors) if tie_weights else tensors)
    result = module(*(args if isinstance(args, tuple) else (args,)), **(kwargs or {}))
    swap(module, previous)
    return result


def tree_map(function, tree):
    if _host.is_known(tree) and isinstance(tree, dict):
        return {key: tree_map(function, item) for key, item in tree.items()}
    if _host.is_known(tree) and isinstance(tree, (tuple, list)):
        return type(tree)([tree_map(function, item) for item in tree])
    return function(tree)


def derivative(output, inputs):
    """It has a graph only where the function's own inputs and parameters have one."""
    return tree_map(lambda _: _torch.differentiable_copy(_torch.summarize((), output, ())), inputs)


def grad_and_value(func, argnums=0, has_aux=False, **options):
    def transformed(*args, **kwargs):
        result = func(*args, **kwargs)
        inputs = tuple(args[index] for index in argnums) if isinstance(argnums, tuple) else args[argnums]
        return derivative(result[0] if has_aux else result, inputs), result

    return transformed


def grad(func, argnums=0, has_aux=False, **options):
    def transformed(*args, **kwargs):
        gradient, result = grad_and_value(func, argnums, has_aux)(*args, **kwargs)
        return (gradient, result[1]) if has_aux else gradient

    return transformed


jacrev = jacfwd = grad


def hessian(func, argnums=0):
    return jacfwd(jacrev(func, argnums), argnums)


def vjp(func, *primals, has_aux=False):
    result = func(*primals)
    output = result[0] if has_aux else result

    def pull_back(cotangents, **options):
        return derivative((output, cotangents), primals)

    return (output, pull_back, result[1]) if has_aux else (output, pull_back)


def jvp(func, primals, tangents, *, strict=False, has_aux=False):
    result = func(*primals)
    output = result[0] if has_aux else result
    pushed = derivative((output, tangents), output)
    return (output, pushed, result[1]) if has_aux else (output, pushed)


def vmap(func, in_dims=0, out_dims=0, randomness="error", *, chunk_size=None):
    """The function sees one sample of each input."""

    def mapped(*args, **kwargs):
        dims = in_dims if _host.is_known(in_dims) and isinstance(in_dims, (tuple, list)) else [in_dims for _ in args]
        samples, count = [], _host.unknown()
        for argument, dim in zip(args, dims):
            is_whole = _host.is_known(dim) and dim is None
            samples.append(argument if is_whole else _torch.splice(argument, dim, 1))
            if _host.is_known(dim) and isinstance(dim, int) and _torch.rank(argument):
                count = argument.size(dim)
        return _torch.splice(func(*samples, **kwargs), out_dims, 0, count)

    return mapped


def stack_module_state(models):
    def stacked(members):
        return {name: torch.FloatTensor().requires_grad_(tensor.requires_grad) for name, tensor in members}

    return stacked(models[0].named_parameters()), stacked(models[0].named_buffers())
