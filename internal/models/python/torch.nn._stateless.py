"""The layers without parameters. Only those options are read that change what a layer saves, writes or returns."""

import torch
from torch.nn import functional as F
from torch.nn._module import Module


class Identity(Module):
    def forward(self, input):
        return input


class Stateless(Module):
    def forward(self, input):
        return self._function(input)


class Activation(Module):
    """`inplace` is its constructor's argument number _option_at."""

    def __init__(self, *args, **kwargs):
        Module.__init__(self)
        self.inplace = args[self._option_at] if len(args) > self._option_at else kwargs.get("inplace", False)

    def forward(self, input):
        return self._function(input, inplace=self.inplace)


class MaxPool(Module):
    """`return_indices` is its constructor's argument number _option_at."""

    def __init__(self, *args, **kwargs):
        Module.__init__(self)
        given = len(args) > self._option_at
        self.return_indices = args[self._option_at] if given else kwargs.get("return_indices", False)

    def forward(self, input):
        return self._function(input, return_indices=self.return_indices)


class MaxUnpool(Module):
    def forward(self, input, indices, output_size=None):
        return F.max_unpool2d(input, indices)


class Pad(Module):
    def forward(self, input):
        return F.pad(input, (), self._mode)


def layer(name, function, base=Stateless, option_at=None):
    return type(name, (base,), {"_function": function, "_option_at": option_at})


def padding(name, mode):
    return type(name, (Pad,), {"_mode": mode})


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
Flatten = layer("Flatten", torch.flatten)
Unflatten = layer("Unflatten", torch.unflatten)
MaxPool1d = layer("MaxPool1d", F.max_pool1d, MaxPool, 4)
MaxPool2d = layer("MaxPool2d", F.max_pool2d, MaxPool, 4)
MaxPool3d = layer("MaxPool3d", F.max_pool3d, MaxPool, 4)
AdaptiveMaxPool1d = layer("AdaptiveMaxPool1d", F.adaptive_max_pool1d, MaxPool, 1)
AdaptiveMaxPool2d = layer("AdaptiveMaxPool2d", F.adaptive_max_pool2d, MaxPool, 1)
AdaptiveMaxPool3d = layer("AdaptiveMaxPool3d", F.adaptive_max_pool3d, MaxPool, 1)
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
ZeroPad1d = ZeroPad2d = ZeroPad3d = padding("ZeroPad", "constant")
ConstantPad1d = ConstantPad2d = ConstantPad3d = padding("ConstantPad", "constant")
ReflectionPad1d = ReflectionPad2d = ReflectionPad3d = padding("ReflectionPad", "reflect")
ReplicationPad1d = ReplicationPad2d = ReplicationPad3d = padding("ReplicationPad", "replicate")
CircularPad1d = CircularPad2d = CircularPad3d = padding("CircularPad", "circular")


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


class CosineSimilarity(Module):
    def forward(self, x1, x2):
        return F.cosine_similarity(x1, x2)


class PairwiseDistance(Module):
    def forward(self, x1, x2):
        return F.pairwise_distance(x1, x2)
