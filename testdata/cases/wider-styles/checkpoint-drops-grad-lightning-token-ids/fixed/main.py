import lightning as L
import torch
import torch.utils.checkpoint
from torch import nn


class Matcher(L.LightningModule):
    def __init__(self, save_memory=True):
        super().__init__()
        self.save_memory = save_memory
        self.text = nn.Sequential(nn.EmbeddingBag(9, 4), nn.Linear(4, 3))
        self.image = nn.Linear(5, 3)

    def encode_text(self, ids):
        if self.save_memory and self.training:
            return torch.utils.checkpoint.checkpoint(self.text, ids, use_reentrant=False)
        return self.text(ids)

    def training_step(self, batch, _):
        ids, pixels = batch
        sim = self.encode_text(ids.long()) @ self.image(pixels).T
        return nn.functional.cross_entropy(sim, torch.arange(len(sim)))

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)


matcher = Matcher()
before = matcher.text[1].weight.detach().clone()
pairs = torch.utils.data.TensorDataset(torch.randint(9, (8, 3)), torch.randn(8, 5))
L.Trainer(max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False).fit(
    matcher, torch.utils.data.DataLoader(pairs, 4)
)
assert not torch.equal(before, matcher.text[1].weight), "text tower did not learn"
