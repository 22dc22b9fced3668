import _torch


class saved_tensors_hooks:
    """PyTorch checks no version of what is saved inside."""

    def __init__(self, pack_hook=None, unpack_hook=None):
        pass

    def __enter__(self):
        self.previous = _torch.set_saving(False)

    def __exit__(self, *exception):
        _torch.set_saving(self.previous)


save_on_cpu = allow_mutation_on_saved_tensors = saved_tensors_hooks
