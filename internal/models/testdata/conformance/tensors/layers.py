import torch
from _show import show
from conformance import log
from torch import nn
from torch.distributions import Categorical, Normal
from torch.func import vmap
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

steps = torch.ones(4, 7, 3)
output, (hidden, cell) = nn.LSTM(3, 5, 2, batch_first=True, bidirectional=True, proj_size=2)(steps)
show("LSTM", output)
show("hidden", hidden)
show("cell", cell)
output, hidden = nn.GRU(3, 5, dtype=torch.float64)(steps.double(), torch.zeros(1, 7, 5, dtype=torch.float64))
show("GRU", output)
show("hidden", hidden)
show("no batch", nn.RNN(3, 5)(steps[0])[1])
show("GRUCell", nn.GRUCell(3, 5)(steps[0]))
show("RNNCell", nn.RNNCell(3, 5)(steps[0]))
show("LSTMCell", nn.LSTMCell(3, 5)(steps[0])[1])
padded, lengths = pad_packed_sequence(nn.GRU(3, 5)(pack_padded_sequence(steps, [4] * 7))[0])
log("packed", padded.size(-1), str(lengths.dtype), lengths.dim())

tokens, memory = torch.ones(4, 2, 6), torch.ones(9, 2, 6)
show("attention", nn.MultiheadAttention(6, 2)(tokens, memory, memory)[0])
show("encoder", nn.TransformerEncoder(nn.TransformerEncoderLayer(6, 2, 8), 1)(tokens))
show("decoder", nn.TransformerDecoderLayer(6, 2, 8)(tokens, memory))
show("transformer", nn.Transformer(6, 2, 1, 1, 8)(memory, tokens))

choice = Categorical(logits=steps)
show("class", choice.sample())
show("its probability", choice.log_prob(choice.sample()))
show("entropy", choice.entropy())
normal = Normal(torch.zeros(4, 1), torch.ones(3))
show("draw", normal.rsample())
show("density", normal.log_prob(torch.ones(2, 1, 1)))
show("of numbers", Normal(0.0, 1.0).sample())


def inner(row, whole):
    show("sample", row)
    show("whole", whole)
    return row.sum(0)


show("vmap", vmap(inner, in_dims=(1, None))(steps, steps))
