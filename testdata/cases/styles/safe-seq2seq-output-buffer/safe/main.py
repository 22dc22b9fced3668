import random

import torch
from torch import nn


class Seq2Seq(nn.Module):
    def __init__(self, V, H=6):
        super().__init__()
        self.V = V
        self.emb = nn.Embedding(V, H)
        self.encoder = nn.GRU(H, H)
        self.decoder = nn.GRUCell(H, H)
        self.fc_out = nn.Linear(H, V)

    def forward(self, src, trg, forcing=0.5):
        outputs = torch.zeros(len(trg), trg.shape[1], self.V)
        hidden = self.encoder(self.emb(src))[1][0]
        token = trg[0, :]
        for t in range(1, len(trg)):
            hidden = self.decoder(self.emb(token), hidden)
            scores = self.fc_out(hidden)
            outputs[t] = scores
            token = trg[t] if random.random() < forcing else scores.argmax(1)
        return outputs


model = Seq2Seq(9)
optimizer = torch.optim.Adam(model.parameters())
criterion = nn.CrossEntropyLoss(ignore_index=0)
for _ in range(2):
    src, trg = torch.randint(1, 9, (2, 5, 3))
    optimizer.zero_grad()
    criterion(model(src, trg)[1:].view(-1, 9), trg[1:].view(-1)).backward()
    optimizer.step()
