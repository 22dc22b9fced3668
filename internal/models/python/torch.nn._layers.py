"""The layers that have parameters or running statistics."""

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


class Linear(Weighted):
    def __init__(self, in_features, out_features, bias=True, device=None, dtype=None):
        Weighted.__init__(self, bias)
        self.in_features, self.out_features = in_features, out_features

    def forward(self, input):
        return F.linear(input, self.weight, self.bias)


class LazyLinear(Linear):
    def __init__(self, out_features, bias=True, device=None, dtype=None):
        Linear.__init__(self, _host.unknown(), out_features, bias)


class Bilinear(Weighted):
    def __init__(self, in1_features, in2_features, out_features, bias=True, device=None, dtype=None):
        Weighted.__init__(self, bias)

    def forward(self, input1, input2):
        return F.bilinear(input1, input2, self.weight, self.bias)


class _ConvNd(Weighted):
    padding_mode = "zeros"
    _pads = False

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
        Weighted.__init__(self, bias)
        self.in_channels, self.out_channels = in_channels, out_channels
        if padding_mode != "zeros":
            self.padding_mode, self._pads = padding_mode, True
        elif _host.is_known(padding) and padding == "same":
            # An even kernel needs more padding on one side, which takes a copy.
            self._pads = kernel_size not in (1, 3, 5, 7) if _host.is_known(kernel_size) else True

    def _conv_forward(self, input, weight, bias=None):
        return F.conv2d(F.pad(input, (), self.padding_mode) if self._pads else input, weight, bias)

    def forward(self, input):
        return self._conv_forward(input, self.weight, self.bias)


class _ConvTransposeNd(_ConvNd):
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
        _ConvNd.__init__(self, in_channels, out_channels, kernel_size, bias=bias)

    def forward(self, input, output_size=None):
        return F.conv2d(input, self.weight, self.bias)


class Conv1d(_ConvNd):
    pass


class Conv2d(_ConvNd):
    pass


class Conv3d(_ConvNd):
    pass


class ConvTranspose1d(_ConvTransposeNd):
    pass


class ConvTranspose2d(_ConvTransposeNd):
    pass


class ConvTranspose3d(_ConvTransposeNd):
    pass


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
        self.weight = weights(None, not _freeze if _host.is_known(_freeze) else True)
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
        return cls(_host.unknown(), _host.unknown(), padding_idx, max_norm).requires_grad_(not freeze)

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
        Weighted.__init__(self, False)
        self.num_embeddings, self.embedding_dim, self.max_norm = num_embeddings, embedding_dim, max_norm

    @classmethod
    def from_pretrained(cls, embeddings, freeze=True, *args, **kwargs):
        return cls(_host.unknown(), _host.unknown(), *args, **kwargs).requires_grad_(not freeze)

    def forward(self, input, offsets=None, per_sample_weights=None):
        bags = F.embedding_bag(input, self.weight, None, self.max_norm)
        return bags if per_sample_weights is None else _torch.differentiable_copy((bags, per_sample_weights))


class _BatchNorm(Weighted):
    _synchronised = False
    _depends_on_mode = True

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
        Weighted.__init__(self, bias, affine)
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
        _BatchNorm.__init__(self, num_features, eps, momentum, affine, track_running_stats, bias=bias)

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
        Weighted.__init__(self, bias, affine)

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
        Weighted.__init__(self, bias, elementwise_affine)
        self.normalized_shape = (normalized_shape,)

    def forward(self, input):
        return F.layer_norm(input, (), self.weight, self.bias)


class RMSNorm(Weighted):
    def __init__(self, normalized_shape, eps=None, elementwise_affine=True, device=None, dtype=None):
        Weighted.__init__(self, False, elementwise_affine)

    def forward(self, x):
        return F.rms_norm(x, (), self.weight)


class GroupNorm(Weighted):
    def __init__(self, num_groups, num_channels, eps=1e-5, affine=True, device=None, dtype=None, *, bias=True):
        Weighted.__init__(self, bias, affine)

    def forward(self, input):
        return F.group_norm(input, 1, self.weight, self.bias)


class PReLU(Weighted):
    def __init__(self, num_parameters=1, init=0.25, device=None, dtype=None):
        Weighted.__init__(self, False)

    def forward(self, input):
        return F.prelu(input, self.weight)
