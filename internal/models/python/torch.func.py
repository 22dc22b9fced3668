import _host


def swap(module, tensors):
    """Puts tensors in place of a module's own, and returns those."""
    previous = {}
    for name, tensor in tensors.items():
        path, _, attribute = name.rpartition(".")
        owner = module.get_submodule(path)
        previous[name] = getattr(owner, attribute)
        setattr(owner, attribute, tensor)
    return previous


def functional_call(module, parameter_and_buffer_dicts, args=(), kwargs=None, **options):
    tensors = parameter_and_buffer_dicts
    if isinstance(tensors, tuple):
        tensors = {name: tensor for part in tensors for name, tensor in part.items()}
    if not _host.is_known(module) or not _host.is_known(tensors):
        return _host.unknown()(tensors, args)
    previous = swap(module, tensors)
    result = module(*(args if isinstance(args, tuple) else (args,)), **(kwargs or {}))
    swap(module, previous)
    return result
