import argparse

import torch
import torch.nn as nn


class CharRNN(nn.Module):
    def __init__(self, n_tok, n_hid, n_layers):
        super(CharRNN, self).__init__()
        self.n_hid, self.n_layers = n_hid, n_layers
        self.emb = nn.Embedding(n_tok, n_hid)
        self.cells = nn.ModuleList([nn.GRUCell(n_hid, n_hid) for _ in range(n_layers)])
        self.dec = nn.Linear(n_hid, n_tok)

    def blank(self, bsz):
        return [torch.zeros(bsz, self.n_hid) for _ in range(self.n_layers)]

    def forward(self, seq):
        hid = self.blank(seq.size(1))
        outs = []
        for t in range(seq.size(0)):
            inp = self.emb(seq[t])
            for l, cell in enumerate(self.cells):
                inp = cell(inp, hid[l])
                hid[l] = inp
            outs.append(self.dec(inp))
        return torch.stack(outs)


def main():
    p = argparse.ArgumentParser()
    p.add_argument("--nhid", type=int, default=8)
    p.add_argument("--nlayers", type=int, default=2)
    p.add_argument("--iters", type=int, default=3)
    opt = p.parse_args()

    rnn = CharRNN(11, opt.nhid, opt.nlayers)
    crit = nn.CrossEntropyLoss()
    sgd = torch.optim.SGD(rnn.parameters(), lr=0.1)
    for it in range(opt.iters):
        text = torch.randint(11, (6, 3))
        rnn.zero_grad()
        nll = crit(rnn(text[:-1]).view(-1, 11), text[1:].reshape(-1))
        nll.backward()
        nn.utils.clip_grad_norm_(rnn.parameters(), 0.25)
        sgd.step()


if __name__ == "__main__":
    main()
