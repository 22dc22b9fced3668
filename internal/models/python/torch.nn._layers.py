"""The layers that have parameters or running statistics."""

import _host
import _torch
from torch.nn import functional as F
from torch.nn._module import Module

__exact_tensors__ = True

weights = _torch.parameter


class Weighted(Module):
    def __init__(self, sizes, bias_sizes, device, dtype, bias=True, weight=True):
        Module.__init__(self)
        self.weight = _torch.weights(sizes, device, dtype) if weight else None
        self.bias = _torch.weights(bias_sizes, device, dtype) if weight and bias else None

    def reset_parameters(self):
        pass


class Linear(Weighted):
    def __init__(self, in_features, out_features, bias=True, device=None, dtype=None):
        Weighted.__init__(self, (out_features, in_features), out_features, device, dtype, bias)
        self.in_features, self.out_features = in_features, out_features

    def forward(self, input):
        return F.linear(input, self.weight, self.bias)


class LazyLinear(Linear):
    def __init__(self, out_features, bias=True, device=None, dtype=None):
        Linear.__init__(self, _host.unknown(), out_features, bias, device, dtype)


class Bilinear(Weighted):
    def __init__(self, in1_features, in2_features, out_features, bias=True, device=None, dtype=None):
        Weighted.__init__(self, (out_features, in1_features, in2_features), out_features, device, dtype, bias)

    def forward(self, input1, input2):
        return F.bilinear(input1, input2, self.weight, self.bias)


class _ConvNd(Weighted):
    padding_mode = "zeros"
    transposed = _pads = False
    _rank, _function = 2, F.conv2d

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
        padding_mode="zeros",
        device=None,
        dtype=None,
    ):
        kernel = _torch.per_dimension(kernel_size, self._rank)
        channels = (in_channels, out_channels // groups) if self.transposed else (out_channels, in_channels // groups)
        Weighted.__init__(self, channels + kernel, out_channels, device, dtype, bias)
        self.in_channels, self.out_channels, self.kernel_size, self.groups = in_channels, out_channels, kernel, groups
        self.stride, self.padding = _torch.per_dimension(stride, self._rank), _torch.per_dimension(padding, self._rank)
        self.dilation = _torch.per_dimension(dilation, self._rank)
        if padding_mode != "zeros":
            self.padding_mode, self._pads = padding_mode, True
        elif _host.is_known(padding) and padding == "same":
            # An even kernel needs more padding on one side, which takes a copy.
            self._pads = kernel_size not in (1, 3, 5, 7) if _host.is_known(kernel_size) else True

    def _conv_forward(self, input, weight, bias=None):
        input = F.pad(input, (), self.padding_mode) if self._pads else input
        return self._function(input, weight, bias, self.stride, self.padding, self.dilation, self.groups)

    def forward(self, input):
        return self._conv_forward(input, self.weight, self.bias)


class _ConvTransposeNd(_ConvNd):
    transposed = True

    def __init__(
        self,
        in_channels,
        out_channels,
        kernel_size,
        stride=1,
        padding=0,
        output_padding=0,
        groups=1,
        bias=True,
        dilation=1,
        padding_mode="zeros",
        device=None,
        dtype=None,
    ):
        _ConvNd.__init__(
            self, in_channels, out_channels, kernel_size, stride, padding, dilation, groups, bias, "zeros", device, dtype
        )
        self.output_padding = _torch.per_dimension(output_padding, self._rank)

    def forward(self, input, output_size=None):
        extra = self.output_padding if output_size is None else _host.unknown()
        return self._function(input, self.weight, self.bias, self.stride, self.padding, extra, self.groups, self.dilation)


class Conv1d(_ConvNd):
    _rank, _function = 1, F.conv1d


class Conv2d(_ConvNd):
    _rank, _function = 2, F.conv2d


class Conv3d(_ConvNd):
    _rank, _function = 3, F.conv3d


class ConvTranspose1d(_ConvTransposeNd):
    _rank, _function = 1, F.conv_transpose1d


class ConvTranspose2d(_ConvTransposeNd):
    _rank, _function = 2, F.conv_transpose2d


class ConvTranspose3d(_ConvTransposeNd):
    _rank, _function = 3, F.conv_transpose3d


class Embedding(Weighted):
    def __init__(
        self,
        num_embeddings,
        embedding_dim,
        padding_idx=None,
        max_norm=None,
        norm_type=2.0,
        scale_grad_by_freq=False,
        sparse=False,
        _weight=None,
        _freeze=False,
        device=None,
        dtype=None,
    ):
        Module.__init__(self)
        if _weight is None:
            self.weight = _torch.weights((num_embeddings, embedding_dim), device, dtype)
        else:
            self.weight = weights(_weight)
        if _host.is_known(_freeze) and _freeze:
            self.weight.requires_grad = False
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx, self.max_norm = padding_idx, max_norm

    @classmethod
    def from_pretrained(
        cls,
        embeddings,
        freeze=True,
        padding_idx=None,
        max_norm=None,
        norm_type=2.0,
        scale_grad_by_freq=False,
        sparse=False,
    ):
        return cls(_host.unknown(), _host.unknown(), padding_idx, max_norm, _weight=embeddings).requires_grad_(not freeze)

    def forward(self, input):
        return F.embedding(input, self.weight, None, self.max_norm)


class EmbeddingBag(Weighted):
    def __init__(
        self,
        num_embeddings,
        embedding_dim,
        max_norm=None,
        norm_type=2.0,
        scale_grad_by_freq=False,
        mode="mean",
        sparse=False,
        _weight=None,
        include_last_offset=False,
        padding_idx=None,
        device=None,
        dtype=None,
    ):
        Module.__init__(self)
        self.weight = _torch.weights((num_embeddings, embedding_dim), device, dtype) if _weight is None else weights(_weight)
        self.num_embeddings, self.embedding_dim, self.max_norm = num_embeddings, embedding_dim, max_norm

    @classmethod
    def from_pretrained(cls, embeddings, freeze=True, *args, **kwargs):
        return cls(_host.unknown(), _host.unknown(), *args, _weight=embeddings, **kwargs).requires_grad_(not freeze)

    def forward(self, input, offsets=None, per_sample_weights=None):
        bags = F.embedding_bag(input, self.weight, None, self.max_norm)
        return bags if per_sample_weights is None else _torch.differentiable_copy((bags, per_sample_weights))


class _BatchNorm(Weighted):
    _synchronised = False
    _depends_on_mode = True
    _ranks = ()

    def __init__(
        self,
        num_features,
        eps=1e-5,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        device=None,
        dtype=None,
        *,
        bias=True,
    ):
        Weighted.__init__(self, num_features, num_features, device, dtype, bias, affine)
        self.num_features, self.affine, self.track_running_stats = num_features, affine, track_running_stats
        self._buffer_names = {"running_mean": True, "running_var": True}
        self.running_mean = _torch.statistics(num_features, device, dtype) if track_running_stats else None
        self.running_var = _torch.statistics(num_features, device, dtype) if track_running_stats else None

    def _check_input_dim(self, input):
        _torch.with_rank(input, *self._ranks)

    def forward(self, input):
        self._check_input_dim(input)
        # Across several processes, SyncBatchNorm's own function does not save the running statistics.
        if self._synchronised and self.training and _host.world_size() > 1:
            return F.batch_norm(input, None, None, self.weight, self.bias)
        return F.batch_norm(input, self.running_mean, self.running_var, self.weight, self.bias)


class BatchNorm1d(_BatchNorm):
    _ranks = 2, 3


class BatchNorm2d(_BatchNorm):
    _ranks = (4,)


class BatchNorm3d(_BatchNorm):
    _ranks = (5,)


class SyncBatchNorm(_BatchNorm):
    _synchronised = True

    def __init__(
        self,
        num_features,
        eps=1e-5,
        momentum=0.1,
        affine=True,
        track_running_stats=True,
        process_group=None,
        device=None,
        dtype=None,
        *,
        bias=True,
    ):
        _BatchNorm.__init__(self, num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)

    @classmethod
    def convert_sync_batchnorm(cls, module, process_group=None):
        for part in _torch.modules(module):
            if _host.is_known(part):
                part._synchronised = True
        return module


class _InstanceNorm(Weighted):
    def __init__(
        self,
        num_features,
        eps=1e-5,
        momentum=0.1,
        affine=False,
        track_running_stats=False,
        device=None,
        dtype=None,
        *,
        bias=True,
    ):
        # It also takes an input without a batch, whose channels come first.
        Weighted.__init__(self, _host.unknown(), _host.unknown(), device, dtype, bias, affine)

    def forward(self, input):
        return F.instance_norm(input, weight=self.weight, bias=self.bias)


class InstanceNorm1d(_InstanceNorm):
    pass


class InstanceNorm2d(_InstanceNorm):
    pass


class InstanceNorm3d(_InstanceNorm):
    pass


class LayerNorm(Weighted):
    def __init__(self, normalized_shape, eps=1e-5, elementwise_affine=True, bias=True, device=None, dtype=None):
        Weighted.__init__(self, normalized_shape, normalized_shape, device, dtype, bias, elementwise_affine)
        self.normalized_shape = _torch.per_dimension(normalized_shape, None)

    def forward(self, input):
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias)


class RMSNorm(Weighted):
    def __init__(self, normalized_shape, eps=None, elementwise_affine=True, device=None, dtype=None):
        Weighted.__init__(self, normalized_shape, None, device, dtype, False, elementwise_affine)
        self.normalized_shape = _torch.per_dimension(normalized_shape, None)

    def forward(self, x):
        return F.rms_norm(x, self.normalized_shape, self.weight)


class GroupNorm(Weighted):
    def __init__(self, num_groups, num_channels, eps=1e-5, affine=True, device=None, dtype=None, *, bias=True):
        Weighted.__init__(self, num_channels, num_channels, device, dtype, bias, affine)

    def forward(self, input):
        return F.group_norm(input, 1, self.weight, self.bias)


class PReLU(Weighted):
    def __init__(self, num_parameters=1, init=0.25, device=None, dtype=None):
        Weighted.__init__(self, num_parameters, None, device, dtype, False)

    def forward(self, input):
        return F.prelu(input, self.weight)
