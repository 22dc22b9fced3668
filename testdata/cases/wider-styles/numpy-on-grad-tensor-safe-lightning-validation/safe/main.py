import lightning as L
import numpy as np
import torch
from torch import nn


def to_numpy(t):
    return t.cpu().numpy()


class Classifier(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = nn.Linear(4, 2)

    def training_step(self, batch, _):
        x, y = batch
        logits = self.net(x)
        self.log("acc", float(np.mean(to_numpy(logits.argmax(1)) == to_numpy(y))))
        return nn.functional.cross_entropy(logits, y)

    def on_after_backward(self):
        self.log("grad", float(np.linalg.norm(to_numpy(self.net.weight.grad))))

    def validation_step(self, batch, _):
        self.log("confidence", float(to_numpy(self.net(batch[0]).softmax(1)).max(1).mean()))

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())


loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(torch.randn(8, 4), torch.randint(2, (8,))), 4)
L.Trainer(max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False).fit(Classifier(), loader, loader)
