import _host
import _torch


class Data:
    __holds_tensors__ = True

    def __init__(self, x=None, edge_index=None, edge_attr=None, y=None, pos=None, time=None, **fields):
        given = {"x": x, "edge_index": edge_index, "edge_attr": edge_attr, "y": y, "pos": pos, "time": time, **fields}
        vars(self).update({name: value for name, value in given.items() if not _host.is_known(value) or value is not None})

    def __getattr__(self, name):
        return _host.unknown()

    def __getitem__(self, name):
        return getattr(self, name)

    def __setitem__(self, name, value):
        setattr(self, name, value)

    def to(self, device, *args, **kwargs):
        """Unlike a tensor, it moves in place."""
        vars(self).update(_torch.relocate(dict(vars(self)), device, None))
        return self

    def cuda(self, *args, **kwargs):
        return self.to("cuda")

    def cpu(self, *args):
        return self.to("cpu")
