"""The layers without parameters."""

import _torch
import torch
from torch.nn import functional as F
from torch.nn._module import Module

__exact_tensors__ = True


class Identity(Module):
    def forward(self, input):
        return input


class Stateless(Module):
    """Its constructor takes the arguments of its function."""

    def __init__(self, *args, **kwargs):
        Module.__init__(self)
        self._args, self._kwargs = args, kwargs

    def forward(self, input):
        return self._function(input, *self._args, **self._kwargs)


class Activation(Module):
    """`inplace` is its constructor's argument number _option_at."""

    def __init__(self, *args, **kwargs):
        Module.__init__(self)
        self.inplace = args[self._option_at] if len(args) > self._option_at else kwargs.get("inplace", False)

    def forward(self, input):
        return self._function(input, inplace=self.inplace)


class MaxPool(Module):
    def __init__(self, kernel_size, stride=None, padding=0, dilation=1, return_indices=False, ceil_mode=False):
        Module.__init__(self)
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.dilation, self.return_indices, self.ceil_mode = padding, dilation, return_indices, ceil_mode

    def forward(self, input):
        return self._function(
            input, self.kernel_size, self.stride, self.padding, self.dilation, self.ceil_mode, self.return_indices
        )


class Flatten(Module):
    def __init__(self, start_dim=1, end_dim=-1):
        Module.__init__(self)
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, input):
        return torch.flatten(input, self.start_dim, self.end_dim)


class Unflatten(Module):
    def __init__(self, dim, unflattened_size):
        Module.__init__(self)
        self.dim, self.unflattened_size = dim, unflattened_size

    def forward(self, input):
        return torch.unflatten(input, self.dim, self.unflattened_size)


class MaxUnpool(Module):
    def forward(self, input, indices, output_size=None):
        return F.max_unpool2d(input, indices)


class Pad(Module):
    def __init__(self, padding, value=0.0):
        Module.__init__(self)
        self.padding = _torch.per_dimension(padding, 2 * self._rank)

    def forward(self, input):
        return F.pad(input, self.padding, self._mode)


def layer(name, function, base=Stateless, option_at=None):
    return type(name, (base,), {"_function": function, "_option_at": option_at})


def padding(name, mode, rank):
    return type(name, (Pad,), {"_mode": mode, "_rank": rank})


ReLU = layer("ReLU", F.relu, Activation, 0)
ReLU6 = layer("ReLU6", F.relu6, Activation, 0)
SiLU = layer("SiLU", F.silu, Activation, 0)
Mish = layer("Mish", F.mish, Activation, 0)
SELU = layer("SELU", F.selu, Activation, 0)
Hardswish = layer("Hardswish", F.hardswish, Activation, 0)
Hardsigmoid = layer("Hardsigmoid", F.hardsigmoid, Activation, 0)
LeakyReLU = layer("LeakyReLU", F.leaky_relu, Activation, 1)
ELU = layer("ELU", F.elu, Activation, 1)
CELU = layer("CELU", F.celu, Activation, 1)
Hardtanh = layer("Hardtanh", F.hardtanh, Activation, 2)
RReLU = layer("RReLU", F.rrelu, Activation, 2)
Threshold = layer("Threshold", F.threshold, Activation, 2)
GELU = layer("GELU", F.gelu)
GLU = layer("GLU", F.glu)
Softplus = layer("Softplus", F.softplus)
Softsign = layer("Softsign", F.softsign)
Softshrink = layer("Softshrink", F.softshrink)
Hardshrink = layer("Hardshrink", F.hardshrink)
Tanhshrink = layer("Tanhshrink", F.tanhshrink)
Sigmoid = layer("Sigmoid", torch.sigmoid)
LogSigmoid = layer("LogSigmoid", F.logsigmoid)
Tanh = layer("Tanh", torch.tanh)
Softmax = layer("Softmax", F.softmax)
Softmax2d = layer("Softmax2d", F.softmax)
Softmin = layer("Softmin", F.softmin)
LogSoftmax = layer("LogSoftmax", F.log_softmax)
MaxPool1d = layer("MaxPool1d", F.max_pool1d, MaxPool)
MaxPool2d = layer("MaxPool2d", F.max_pool2d, MaxPool)
MaxPool3d = layer("MaxPool3d", F.max_pool3d, MaxPool)
AdaptiveMaxPool1d = layer("AdaptiveMaxPool1d", F.adaptive_max_pool1d)
AdaptiveMaxPool2d = layer("AdaptiveMaxPool2d", F.adaptive_max_pool2d)
AdaptiveMaxPool3d = layer("AdaptiveMaxPool3d", F.adaptive_max_pool3d)
AvgPool1d = layer("AvgPool1d", F.avg_pool1d)
AvgPool2d = layer("AvgPool2d", F.avg_pool2d)
AvgPool3d = layer("AvgPool3d", F.avg_pool3d)
AdaptiveAvgPool1d = layer("AdaptiveAvgPool1d", F.adaptive_avg_pool1d)
AdaptiveAvgPool2d = layer("AdaptiveAvgPool2d", F.adaptive_avg_pool2d)
AdaptiveAvgPool3d = layer("AdaptiveAvgPool3d", F.adaptive_avg_pool3d)
LPPool1d = layer("LPPool1d", F.lp_pool1d)
LPPool2d = layer("LPPool2d", F.lp_pool2d)
LocalResponseNorm = layer("LocalResponseNorm", F.local_response_norm)
MaxUnpool1d = MaxUnpool2d = MaxUnpool3d = MaxUnpool
Upsample = UpsamplingBilinear2d = UpsamplingNearest2d = layer("Upsample", F.interpolate)
PixelShuffle = layer("PixelShuffle", F.pixel_shuffle)
PixelUnshuffle = layer("PixelUnshuffle", F.pixel_unshuffle)
Unfold = layer("Unfold", F.unfold)
Fold = layer("Fold", F.fold)
ZeroPad1d = padding("ZeroPad1d", "constant", 1)
ZeroPad2d = padding("ZeroPad2d", "constant", 2)
ZeroPad3d = padding("ZeroPad3d", "constant", 3)
ConstantPad1d = padding("ConstantPad1d", "constant", 1)
ConstantPad2d = padding("ConstantPad2d", "constant", 2)
ConstantPad3d = padding("ConstantPad3d", "constant", 3)
ReflectionPad1d = padding("ReflectionPad1d", "reflect", 1)
ReflectionPad2d = padding("ReflectionPad2d", "reflect", 2)
ReflectionPad3d = padding("ReflectionPad3d", "reflect", 3)
ReplicationPad1d = padding("ReplicationPad1d", "replicate", 1)
ReplicationPad2d = padding("ReplicationPad2d", "replicate", 2)
ReplicationPad3d = padding("ReplicationPad3d", "replicate", 3)
CircularPad1d = padding("CircularPad1d", "circular", 1)
CircularPad2d = padding("CircularPad2d", "circular", 2)
CircularPad3d = padding("CircularPad3d", "circular", 3)


class Dropout(Module):
    _depends_on_mode = True

    def __init__(self, p=0.5, inplace=False):
        Module.__init__(self)
        self.p, self.inplace = p, inplace

    def forward(self, input):
        return F.dropout(input, self.p, self.training, self.inplace)


class Dropout1d(Dropout):
    pass


class Dropout2d(Dropout):
    pass


class Dropout3d(Dropout):
    pass


class AlphaDropout(Dropout):
    def forward(self, input):
        """The real layer takes `inplace`, and never uses it."""
        return F.dropout(input, self.p, self.training)


class FeatureAlphaDropout(AlphaDropout):
    pass


class CosineSimilarity(Stateless):
    def forward(self, x1, x2):
        return F.cosine_similarity(x1, x2, *self._args, **self._kwargs)


class PairwiseDistance(Module):
    def forward(self, x1, x2):
        return F.pairwise_distance(x1, x2)
