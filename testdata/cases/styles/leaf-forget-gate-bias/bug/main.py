import torch
from torch import nn


def init_weights(m):
    if isinstance(m, nn.Linear):
        nn.init.xavier_uniform_(m.weight)
        m.bias.data.zero_()
    elif isinstance(m, nn.LSTM):
        for name, param in m.named_parameters():
            if "weight" in name:
                nn.init.orthogonal_(param)
            else:
                n = param.size(0)
                param[n // 4 : n // 2].fill_(1.0)  # expect


class Tagger(nn.Module):
    def __init__(self, vocab, tags):
        super().__init__()
        self.lookup = nn.Embedding(vocab, 4, padding_idx=0)
        self.bilstm = nn.LSTM(4, 3, bidirectional=True, batch_first=True)
        self.emit = nn.Linear(6, tags)
        self.apply(init_weights)  # expect

    def forward(self, words):
        return self.emit(self.bilstm(self.lookup(words))[0])


tagger = Tagger(10, 4)
opt = torch.optim.Adadelta(tagger.parameters())
for _ in range(2):
    opt.zero_grad()
    scores = tagger(torch.randint(10, (2, 5)))
    nn.functional.cross_entropy(scores.transpose(1, 2), torch.randint(4, (2, 5))).backward()
    opt.step()
