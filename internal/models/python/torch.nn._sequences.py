"""Recurrent layers and attention. Each does what it does to the caller's own tensors, and summarises the rest."""

import _host
import _outlines
import _torch
import torch
from torch.nn import functional as F
from torch.nn._module import Module


def is_off(option):
    return _host.is_known(option) and not option


def is_on(option):
    return _host.is_known(option) and bool(option)


# The parts and options that the real layers have, and these lack.
UNMODELLED = (
    *("out_proj", "q_proj_weight", "k_proj_weight", "v_proj_weight", "head_dim", "kdim", "vdim", "batch_first"),
    *("self_attn", "multihead_attn", "linear1", "linear2", "norm", "norm1", "norm2", "norm3", "norm_first", "activation"),
    *("dropout", "dropout1", "dropout2", "dropout3", "layers", "num_layers", "encoder", "decoder", "d_model", "nhead"),
    *("all_weights", "_all_weights", "_flat_weights", "_flat_weights_names", "mode", "nonlinearity", "_qkv_same_embed_dim"),
)


class Composite(Module):
    """Many operations on several parameters. One parameter stands for them, and one node for the work."""

    _saves_input = False

    def __init__(self, outline=None):
        Module.__init__(self)
        self._weights = _torch.parameter(outline, summary=True, exact=True)

    def __getattr__(self, name):
        if name.startswith(("weight", "bias", "in_proj")):
            return self._weights
        if name in UNMODELLED:
            _torch.take_apart(self)
            return _host.unknown()
        raise AttributeError(name)

    def forward(self, *args, **kwargs):
        return _torch.differentiable_copy(_torch.summarize(self._weights, (args, kwargs), ()))

    def _project(self, input):
        """The first product saves the input itself, unless that has to be transposed."""
        return F.linear(input, self._weights) if self._saves_input else input

    def flatten_parameters(self):
        pass


class Recurrent(Composite):
    def __init__(
        self,
        input_size=None,
        hidden_size=None,
        num_layers=1,
        bias=True,
        batch_first=False,
        dropout=0.0,
        bidirectional=False,
        proj_size=0,
        device=None,
        dtype=None,
    ):
        Composite.__init__(self, _outlines.weights(device, dtype))
        self.input_size, self.hidden_size, self.num_layers = input_size, hidden_size, num_layers
        self.batch_first, self.bidirectional, self.proj_size = batch_first, bidirectional, proj_size
        self._directions = (2 if bidirectional else 1) if _host.is_known(bidirectional) else _host.unknown()
        self._saves_input = is_off(batch_first)
        self._gives_kernel_output = is_off(bidirectional) and is_off(proj_size)

    def _project_state(self, state):
        return F.linear(state, self._weights) if _torch.is_parameter(state) else state

    def forward(self, input, hx=None):
        output = Composite.forward(self, self._project(input), self._project_state(hx))
        outline, (last,) = _outlines.recurrent(self, input, [(hx, self.hidden_size)])
        return _torch.describe(output, outline), _torch.describe(output.clone(), last)


class RNNBase(Recurrent):
    def __init__(self, mode, *args, **kwargs):
        Recurrent.__init__(self, *args, **kwargs)


class RNN(Recurrent):
    def __init__(self, input_size=None, hidden_size=None, num_layers=1, nonlinearity="tanh", *args, **kwargs):
        Recurrent.__init__(self, input_size, hidden_size, num_layers, *args, **kwargs)


class GRU(Recurrent):
    pass


class LSTM(Recurrent):
    def forward(self, input, hx=None):
        hidden = cell = None
        if _host.is_known(hx) and isinstance(hx, (tuple, list)):
            hidden, cell = hx
            hx = [self._project_state(state) for state in hx]
        output = Composite.forward(self, self._project(input), hx)
        if self._gives_kernel_output:
            output = torch.tanh(output)  # the fused kernels of oneDNN and cuDNN save their output, as tanh does
        width = self.hidden_size if is_off(self.proj_size) else self.proj_size if is_on(self.proj_size) else _host.unknown()
        outline, (hidden, cell) = _outlines.recurrent(self, input, [(hidden, width), (cell, self.hidden_size)])
        return _torch.describe(output, outline), (_torch.describe(output.clone(), hidden), _torch.describe(output.clone(), cell))


class Cell(Composite):
    def __init__(self, input_size, hidden_size, bias=True, device=None, dtype=None):
        Composite.__init__(self, _outlines.weights(device, dtype))
        self.input_size, self.hidden_size = input_size, hidden_size


class GRUCell(Cell):
    def forward(self, input, hx=None):
        output = torch.gru_cell(input, torch.zeros(()) if hx is None else hx, self._weights, self._weights)
        return _torch.describe(output, _outlines.cell(self, input, hx))


class RNNCell(Cell):
    def __init__(self, input_size, hidden_size, bias=True, nonlinearity="tanh", device=None, dtype=None):
        Cell.__init__(self, input_size, hidden_size, bias, device, dtype)

    def forward(self, input, hx=None):
        output = torch.rnn_tanh_cell(input, torch.zeros(()) if hx is None else hx, self._weights, self._weights)
        return _torch.describe(output, _outlines.cell(self, input, hx))


class LSTMCell(Cell):
    def forward(self, input, hx=None):
        hidden, cell = (torch.zeros(()), torch.zeros(())) if hx is None else hx
        gate = torch.tanh(F.linear(input, self._weights) + F.linear(hidden, self._weights))
        cell = torch.mul(gate, cell)
        outline = _outlines.cell(self, input, hidden)
        return _torch.describe(gate * cell.tanh(), outline), _torch.describe(cell, outline)


class MultiheadAttention(Composite):
    def __init__(
        self,
        embed_dim,
        num_heads,
        dropout=0.0,
        bias=True,
        add_bias_kv=False,
        add_zero_attn=False,
        kdim=None,
        vdim=None,
        batch_first=False,
        device=None,
        dtype=None,
    ):
        Composite.__init__(self, _outlines.weights(device, dtype))
        self.embed_dim, self.num_heads, self._saves_input = embed_dim, num_heads, is_off(batch_first)

    def forward(
        self,
        query,
        key,
        value,
        key_padding_mask=None,
        need_weights=True,
        attn_mask=None,
        average_attn_weights=True,
        is_causal=False,
    ):
        scores = Composite.forward(self, self._project(query), self._project(key), key_padding_mask, attn_mask)
        output = Composite.forward(self, scores, self._project(value))
        return _torch.describe(output, _outlines.attention(self, query, self.embed_dim)), scores


class TransformerLayer(Composite):
    _depends_on_mode = True

    def __init__(
        self,
        d_model=None,
        nhead=None,
        dim_feedforward=2048,
        dropout=0.1,
        activation=F.relu,
        layer_norm_eps=1e-5,
        batch_first=False,
        norm_first=False,
        bias=True,
        device=None,
        dtype=None,
    ):
        Composite.__init__(self, _outlines.weights(device, dtype))
        self._width = d_model
        self.p, self._saves_input, self._norm_first = dropout, is_off(batch_first), is_on(norm_first)

    def _enter(self, input):
        return F.layer_norm(input, (), self._weights) if self._norm_first else self._project(input)

    def _leave(self, output, input):
        """A part of the project's own may do anything."""
        return output if self._width is None else _torch.describe(output, _outlines.attention(self, input, self._width))


class TransformerEncoderLayer(TransformerLayer):
    def forward(self, src, *args, **kwargs):
        return self._leave(Composite.forward(self, self._enter(src), *args, **kwargs), src)


class TransformerDecoderLayer(TransformerLayer):
    def forward(self, tgt, memory, *args, **kwargs):
        return self._leave(Composite.forward(self, self._enter(tgt), self._project(memory), *args, **kwargs), tgt)


class TransformerStack(TransformerLayer):
    def _resemble(self, layer):
        """A layer of the project's own may do anything."""
        is_standard = _host.is_known(layer) and type(layer) in (TransformerEncoderLayer, TransformerDecoderLayer)
        Composite.__init__(self, layer._weights if is_standard else None)
        self.p, self._norm_first, self._width = 0.0, False, None
        if is_standard:
            self.p, self._saves_input, self._norm_first = layer.p, layer._saves_input, layer._norm_first
            self._width = layer._width


class TransformerEncoder(TransformerStack):
    def __init__(self, encoder_layer, num_layers, norm=None, enable_nested_tensor=True, mask_check=True):
        self._resemble(encoder_layer)

    forward = TransformerEncoderLayer.forward


class TransformerDecoder(TransformerStack):
    def __init__(self, decoder_layer, num_layers, norm=None):
        self._resemble(decoder_layer)

    forward = TransformerDecoderLayer.forward


class Transformer(TransformerLayer):
    def __init__(
        self,
        d_model=512,
        nhead=8,
        num_encoder_layers=6,
        num_decoder_layers=6,
        dim_feedforward=2048,
        dropout=0.1,
        activation=F.relu,
        custom_encoder=None,
        custom_decoder=None,
        layer_norm_eps=1e-5,
        batch_first=False,
        norm_first=False,
        bias=True,
        device=None,
        dtype=None,
    ):
        TransformerLayer.__init__(self, d_model, dropout=dropout, batch_first=batch_first, norm_first=norm_first, device=device, dtype=dtype)
        if not is_off(custom_encoder) or not is_off(custom_decoder):
            self.p, self._saves_input, self._norm_first, self._width = 0.0, False, False, None

    def forward(self, src, tgt, *args, **kwargs):
        return self._leave(Composite.forward(self, self._enter(src), self._enter(tgt), *args, **kwargs), tgt)
