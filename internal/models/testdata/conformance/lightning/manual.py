# processes: 1 2
import lightning as L
import torch
from _parts import QUIET, Base, Logged, loader
from conformance import PROCESSES, communicated, log
from torch import nn


class Net(Base):
    def __init__(self):
        super().__init__()
        self.critic = nn.Linear(2, 2)

    def show(self, title):
        log(title, self.body.weight.requires_grad, self.critic.weight.requires_grad, communicated())

    def training_step(self, batch, batch_idx):
        first, second = self.optimizers()
        communicated()
        self.toggle_optimizer(first)
        self.manual_backward(self.critic(self.body(batch)).sum())
        self.show("toggled")
        first.step()
        first.zero_grad()
        self.untoggle_optimizer(first)
        self.show("untoggled")
        with second.toggle_model(sync_grad=False):
            self.manual_backward(self.critic(batch).sum())
            self.show("without sync")
        with self.toggled_optimizer(second):
            self.critic(batch).sum().backward()
            self.show("plain backward")
        second.step(closure=lambda: log("closure"))
        self.lr_schedulers().step()

    def on_before_backward(self, loss):
        log("on_before_backward")

    def on_before_optimizer_step(self, optimizer):
        log("on_before_optimizer_step", isinstance(optimizer, Logged))

    def on_before_zero_grad(self, optimizer):
        log("on_before_zero_grad")

    def configure_optimizers(self):
        first, second = Logged(self.body.parameters()), Logged(self.critic.parameters())
        return [first, second], [torch.optim.lr_scheduler.ExponentialLR(first, 0.5)]


net = Net()
net.automatic_optimization = False
strategy = "ddp_find_unused_parameters_true" if PROCESSES > 1 else "auto"
L.Trainer(devices=PROCESSES, strategy=strategy, max_epochs=1, **QUIET).fit(net, loader())
