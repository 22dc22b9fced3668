import lightning as L
import torch
from torch import nn


class Classifier(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = nn.Sequential(nn.Linear(4, 6), nn.ReLU(), nn.Linear(6, 2))
        self.outputs = []

    def training_step(self, batch, _):
        x, y = batch
        logits = self.net(x)
        self.outputs.append({"probs": logits.softmax(-1).cpu(), "y": y})  # expect
        return nn.functional.cross_entropy(logits, y)

    def on_train_epoch_end(self):
        probs, y = (torch.cat([o[key] for o in self.outputs]) for key in ("probs", "y"))
        self.log("accuracy", (probs.argmax(1) == y).float().mean())
        assert not probs.requires_grad, "the outputs hold graphs"
        self.outputs.clear()

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())


rows = torch.utils.data.TensorDataset(torch.randn(40, 4), torch.randint(2, (40,)))
L.Trainer(max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False).fit(
    Classifier(), torch.utils.data.DataLoader(rows, 4)
)
