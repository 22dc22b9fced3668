import lightning
import torch
from _show import show
from conformance import log
from torch import nn
from torch.utils.data import DataLoader


class Module(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(3, 1)

    def training_step(self, batch, index):
        log("step", str(batch.dtype), str(self.layer.weight.dtype), str(torch.zeros(1).dtype))
        return self.layer(batch).sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.1)


trainer = lightning.Trainer(accelerator="cpu", precision="bf16-true", max_epochs=1, logger=False, enable_checkpointing=False)
trainer.fit(Module(), DataLoader(torch.ones(4, 3), batch_size=2))

fabric = lightning.Fabric(accelerator="cpu", precision="bf16-true")
with fabric.init_module():
    layer = nn.Linear(3, 2)
show("init_module", layer.weight)
layer.register_forward_pre_hook(lambda module, args: show("input", args[0]))
fabric.setup(layer)(torch.ones(4, 3))
