import _host
import _outlines
import _torch
import torch
from torch import nn


def gathered(function, values, edge_index):
    """The arguments that a hook names. One that ends in _i or _j holds a row for each edge."""
    found = {}
    for name, has_default, _, _, _ in _host.parameters_of(function):
        stem = name[:-2]
        if name in values:
            found[name] = values[name]
        elif name.endswith(("_i", "_j")) and stem in values:
            value = values[stem]
            if _host.is_known(value) and isinstance(value, (tuple, list)):
                value = value[0 if name.endswith("_j") else 1]
            found[name] = None if value is None else value.index_select(0, torch.LongTensor())
        elif name != "self" and (not has_default or name in ("index", "dim_size", "size_i", "size_j")):
            found[name] = edge_index if name == "edge_index" else _host.unknown()
    return found


class MessagePassing(nn.Module):
    def __init__(self, aggr="sum", *args, **kwargs):
        nn.Module.__init__(self)
        self.aggr_module = aggr if _torch.is_module(aggr) else None

    def propagate(self, edge_index, size=None, **kwargs):
        result = self.message(**gathered(self.message, kwargs, edge_index))
        for hook in (self.aggregate, self.update):
            arguments = gathered(hook, kwargs, edge_index)
            result = hook(result, **{name: arguments[name] for name in list(arguments)[1:]})
        # With a sparse matrix for edge_index, a fused hook takes the place of the first two.
        return _torch.differentiable_copy(_torch.summarize((), result, list(self.parameters()))) if _host.defines(self, "message_and_aggregate") else result

    def edge_updater(self, edge_index, size=None, **kwargs):
        return self.edge_update(**gathered(self.edge_update, kwargs, edge_index))

    def message(self, x_j):
        return x_j

    def aggregate(self, inputs, *args, **kwargs):
        weights = () if self.aggr_module is None else self.aggr_module.parameters()
        return pool(_torch.summarize(weights, inputs, ()))

    def update(self, inputs):
        return inputs

    def reset_parameters(self):
        pass


class Convolution(nn.Composite):
    """Some take a network of the project's, which they run."""

    def __init__(self, *args, **kwargs):
        nn.Composite.__init__(self, _outlines.weights(None, None))
        self._given = nn.ModuleList([each for each in (*args, *kwargs.values()) if _torch.is_module(each)])

    def forward(self, *args, **kwargs):
        inner = [module(_torch.differentiable_copy((args, kwargs))) for module in self._given]
        return nn.Composite.forward(self, *args, inner, **kwargs)

    def reset_parameters(self):
        pass


class Projecting(Convolution):
    """Gives each node so many features."""

    def __init__(self, in_channels=None, out_channels=None, *args, **kwargs):
        Convolution.__init__(self, *args, **kwargs)
        self.in_channels, self.out_channels = in_channels, out_channels

    def forward(self, x=None, *args, **kwargs):
        outline = _outlines.product("the convolution", x, self._weights, self.in_channels, self.out_channels, "RuntimeError: mat1 and mat2 shapes cannot be multiplied")
        return _torch.describe(Convolution.forward(self, x, *args, **kwargs), outline)


GCNConv = SAGEConv = GraphConv = ChebConv = SGConv = TAGConv = Projecting


def pool(x, *args, **kwargs):
    return _torch.differentiable_copy(_torch.summarize((), x, ()))


global_add_pool = global_mean_pool = global_max_pool = pool
GCN = GraphSAGE = GIN = GAT = PNA = EdgeCNN = Convolution


def __getattr__(name):
    return Convolution if name.endswith(("Conv", "Norm", "Linear", "MLP")) else None
