import lightning as L
import torch
from torch import nn


class Tagger(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.scores = nn.Embedding(3, 3)
        self.criterion = nn.CrossEntropyLoss()

    def forward(self, tokens):
        return self.scores(tokens)

    def predict_proba(self, tokens):
        return self(tokens).softmax(dim=-1)

    def training_step(self, tokens, _):
        out = self(tokens)
        loss = self.criterion(out.permute(0, 2, 1), tokens)
        self.last = loss.item()
        return loss

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), 0.5)


tagger = Tagger()
sentences = torch.utils.data.DataLoader(torch.arange(3).repeat(30, 1))
L.Trainer(max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False).fit(tagger, sentences)
assert tagger.last < 0.3, "loss stalled"
