import _host
import _torch
import torch
from torch.nn import functional as F
from torch.nn._module import Module

weights = _torch.parameter


class Weighted(Module):
    def __init__(self, bias=True, weight=True):
        Module.__init__(self)
        self.weight = weights() if weight else None
        self.bias = weights() if weight and bias else None

    def reset_parameters(self):
        pass


class Identity(Module):
    def forward(self, input):
        return input


class Linear(Weighted):
    def __init__(self, in_features, out_features, bias=True, device=None, dtype=None):
        Weighted.__init__(self, bias)
        self.in_features, self.out_features = in_features, out_features

    def forward(self, input):
        return F.linear(input, self.weight, self.bias)


class LazyLinear(Linear):
    def __init__(self, out_features, bias=True, **kwargs):
        Linear.__init__(self, _host.unknown(), out_features, bias)


class Bilinear(Weighted):
    def __init__(self, in1_features, in2_features, out_features, bias=True, **kwargs):
        Weighted.__init__(self, bias)

    def forward(self, input1, input2):
        return F.bilinear(input1, input2, self.weight, self.bias)


class _ConvNd(Weighted):
    def __init__(
        self,
        in_channels,
        out_channels,
        kernel_size,
        stride=1,
        padding=0,
        dilation=1,
        groups=1,
        bias=True,
        *args,
        **kwargs,
    ):
        Weighted.__init__(self, bias)
        self.in_channels, self.out_channels = in_channels, out_channels
        self._pads = kwargs.get("padding_mode", "zeros") != "zeros"

    def _conv_forward(self, input, weight, bias=None):
        return F.conv2d(F.pad(input, ()) if self._pads else input, weight, bias)

    def forward(self, input, output_size=None):
        return self._conv_forward(input, self.weight, self.bias)


class Conv1d(_ConvNd):
    pass


class Conv2d(_ConvNd):
    pass


class Conv3d(_ConvNd):
    pass


class ConvTranspose1d(_ConvNd):
    pass


class ConvTranspose2d(_ConvNd):
    pass


class ConvTranspose3d(_ConvNd):
    pass


class Embedding(Weighted):
    def __init__(self, num_embeddings, embedding_dim, padding_idx=None, *args, **kwargs):
        Weighted.__init__(self, False)
        self.num_embeddings, self.embedding_dim, self.padding_idx = num_embeddings, embedding_dim, padding_idx

    @classmethod
    def from_pretrained(cls, embeddings, freeze=True, **kwargs):
        return cls(_host.unknown(), _host.unknown()).requires_grad_(not freeze)

    def forward(self, input, *args, **kwargs):
        return F.embedding(input, self.weight)


class EmbeddingBag(Embedding):
    pass


class _BatchNorm(Weighted):
    _synchronised = False
    _depends_on_mode = True

    def __init__(self, num_features, eps=1e-5, momentum=0.1, affine=True, track_running_stats=True, *args, **kwargs):
        Weighted.__init__(self, True, affine)
        self.num_features, self.affine, self.track_running_stats = num_features, affine, track_running_stats
        self._buffer_names = {"running_mean": True, "running_var": True}
        self.running_mean = torch.FloatTensor() if track_running_stats else None
        self.running_var = torch.FloatTensor() if track_running_stats else None

    def forward(self, input):
        # Across several processes, SyncBatchNorm's own function does not save the running statistics.
        if self._synchronised and self.training and _host.world_size() > 1:
            return F.batch_norm(input, None, None, self.weight, self.bias)
        return F.batch_norm(input, self.running_mean, self.running_var, self.weight, self.bias)


class BatchNorm1d(_BatchNorm):
    pass


class BatchNorm2d(_BatchNorm):
    pass


class BatchNorm3d(_BatchNorm):
    pass


class SyncBatchNorm(_BatchNorm):
    _synchronised = True

    @staticmethod
    def convert_sync_batchnorm(module, process_group=None):
        for part in _torch.modules(module):
            if _host.is_known(part):
                part._synchronised = True
        return module


class _InstanceNorm(Weighted):
    def __init__(self, num_features, eps=1e-5, momentum=0.1, affine=False, *args, **kwargs):
        Weighted.__init__(self, True, affine)

    def forward(self, input):
        return F.instance_norm(input, weight=self.weight, bias=self.bias)


class InstanceNorm1d(_InstanceNorm):
    pass


class InstanceNorm2d(_InstanceNorm):
    pass


class InstanceNorm3d(_InstanceNorm):
    pass


class LayerNorm(Weighted):
    def __init__(self, normalized_shape, eps=1e-5, elementwise_affine=True, bias=True, *args, **kwargs):
        Weighted.__init__(self, bias, elementwise_affine)
        self.normalized_shape = (normalized_shape,)

    def forward(self, input):
        return F.layer_norm(input, (), self.weight, self.bias)


class RMSNorm(Weighted):
    def __init__(self, normalized_shape, eps=None, elementwise_affine=True, *args, **kwargs):
        Weighted.__init__(self, False, elementwise_affine)

    def forward(self, input):
        return F.rms_norm(input, (), self.weight)


class GroupNorm(Weighted):
    def __init__(self, num_groups, num_channels, eps=1e-5, affine=True, *args, **kwargs):
        Weighted.__init__(self, True, affine)

    def forward(self, input):
        return F.group_norm(input, 1, self.weight, self.bias)


class PReLU(Weighted):
    def __init__(self, *args, **kwargs):
        Weighted.__init__(self, False)

    def forward(self, input):
        return F.prelu(input, self.weight)


class Pointwise(Module):
    """A layer without parameters. `inplace` is its constructor's argument number _inplace_at, if it has one."""

    _inplace_at = None

    def __init__(self, *args, **kwargs):
        Module.__init__(self)
        if self._inplace_at is not None:
            self.inplace = args[self._inplace_at] if len(args) > self._inplace_at else kwargs.get("inplace", False)

    def forward(self, input):
        if self._inplace_at is None:
            return self._function(input)
        return self._function(input, inplace=self.inplace)


def layer(name, function, inplace_at=None):
    return type(name, (Pointwise,), {"_function": function, "_inplace_at": inplace_at})


ReLU = layer("ReLU", F.relu, 0)
ReLU6 = layer("ReLU6", F.relu6, 0)
SiLU = layer("SiLU", F.silu, 0)
Mish = layer("Mish", F.mish, 0)
SELU = layer("SELU", F.selu, 0)
Hardswish = layer("Hardswish", F.hardswish, 0)
Hardsigmoid = layer("Hardsigmoid", F.hardsigmoid, 0)
LeakyReLU = layer("LeakyReLU", F.leaky_relu, 1)
ELU = layer("ELU", F.elu, 1)
CELU = layer("CELU", F.celu, 1)
Hardtanh = layer("Hardtanh", F.hardtanh, 2)
GELU = layer("GELU", F.gelu)
GLU = layer("GLU", F.glu)
Softplus = layer("Softplus", F.softplus)
Softsign = layer("Softsign", F.softsign)
Sigmoid = layer("Sigmoid", torch.sigmoid)
LogSigmoid = layer("LogSigmoid", F.logsigmoid)
Tanh = layer("Tanh", torch.tanh)
Softmax = layer("Softmax", F.softmax)
Softmax2d = layer("Softmax2d", F.softmax)
LogSoftmax = layer("LogSoftmax", F.log_softmax)
Flatten = layer("Flatten", torch.flatten)
Unflatten = layer("Unflatten", torch.unflatten)
MaxPool1d = layer("MaxPool1d", F.max_pool1d)
MaxPool2d = layer("MaxPool2d", F.max_pool2d)
MaxPool3d = layer("MaxPool3d", F.max_pool3d)
AvgPool1d = layer("AvgPool1d", F.avg_pool1d)
AvgPool2d = layer("AvgPool2d", F.avg_pool2d)
AvgPool3d = layer("AvgPool3d", F.avg_pool3d)
AdaptiveAvgPool1d = layer("AdaptiveAvgPool1d", F.adaptive_avg_pool1d)
AdaptiveAvgPool2d = layer("AdaptiveAvgPool2d", F.adaptive_avg_pool2d)
AdaptiveAvgPool3d = layer("AdaptiveAvgPool3d", F.adaptive_avg_pool3d)
AdaptiveMaxPool1d = layer("AdaptiveMaxPool1d", F.adaptive_max_pool1d)
AdaptiveMaxPool2d = layer("AdaptiveMaxPool2d", F.adaptive_max_pool2d)
Upsample = UpsamplingBilinear2d = UpsamplingNearest2d = layer("Upsample", F.interpolate)
PixelShuffle = layer("PixelShuffle", F.pixel_shuffle)
PixelUnshuffle = layer("PixelUnshuffle", F.pixel_unshuffle)
Unfold = layer("Unfold", F.unfold)
Fold = layer("Fold", F.fold)
ZeroPad2d = ConstantPad1d = ConstantPad2d = ReflectionPad1d = ReflectionPad2d = layer("Pad", F.pad)
ReplicationPad1d = ReplicationPad2d = ReplicationPad3d = ZeroPad2d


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
    pass


class CosineSimilarity(Module):
    def forward(self, x1, x2):
        return F.cosine_similarity(x1, x2)


class PairwiseDistance(Module):
    def forward(self, x1, x2):
        return F.pairwise_distance(x1, x2)


class Composite(Module):
    """Many operations on several parameters. One parameter stands for them, and one node for the work."""

    def __init__(self, *args, **kwargs):
        Module.__init__(self)
        self._weights = weights(summary=True)

    def __getattr__(self, name):
        if name.startswith(("weight", "bias", "in_proj")):
            return self._weights
        raise AttributeError(name)

    def forward(self, *args, **kwargs):
        return _torch.differentiable_copy(_torch.summarize(self._weights, (args, kwargs), ()))

    def flatten_parameters(self):
        pass


class RNNBase(Composite):
    def forward(self, input, hx=None):
        output = Composite.forward(self, input, hx)
        return output, output.clone()


class RNN(RNNBase):
    pass


class GRU(RNNBase):
    pass


class LSTM(RNNBase):
    def forward(self, input, hx=None):
        output, state = RNNBase.forward(self, input, hx)
        return output, (state, output.clone())


class GRUCell(Composite):
    def forward(self, input, hx=None):
        return torch.gru_cell(input, torch.zeros(()) if hx is None else hx, self._weights, self._weights)


class RNNCell(GRUCell):
    pass


class LSTMCell(GRUCell):
    def forward(self, input, hx=None):
        hidden, cell = (None, 0.0) if hx is None else hx
        output = GRUCell.forward(self, input, hidden) + cell
        return output, output.clone()


class Attending(Composite):
    """Its first projection saves the input itself, unless that has to be transposed."""

    def __init__(self, *args, batch_first=False, **kwargs):
        Composite.__init__(self)
        self._saves_input = _host.is_known(batch_first) and batch_first is False and len(args) <= 4

    def forward(self, *args, **kwargs):
        if self._saves_input and args:
            args = (F.linear(args[0], self._weights), *args[1:])
        return Composite.forward(self, *args, **kwargs)


class MultiheadAttention(Attending):
    def forward(self, *args, **kwargs):
        output = Attending.forward(self, *args, **kwargs)
        return output, output.clone()


class TransformerEncoderLayer(Attending):
    _depends_on_mode = True

    def __init__(self, d_model=None, nhead=None, dim_feedforward=None, dropout=0.1, *args, **kwargs):
        Attending.__init__(self, d_model, nhead, dim_feedforward, dropout, *args, **kwargs)
        self.p = dropout


class TransformerDecoderLayer(TransformerEncoderLayer):
    pass


class TransformerEncoder(Composite):
    _depends_on_mode = True

    def __init__(self, encoder_layer=None, *args, **kwargs):
        Composite.__init__(self)
        is_standard = _host.is_known(encoder_layer) and isinstance(encoder_layer, TransformerEncoderLayer)
        self.p = encoder_layer.p if is_standard else 0.0


class TransformerDecoder(Composite):
    pass


class Transformer(Composite):
    pass
