# processes: 1 2
import lightning as L
import torch
from _parts import QUIET, Base, loader
from conformance import PROCESSES, communicated, log
from lightning.pytorch.utilities import rank_zero_only


def report(name, result=None):
    log(name, communicated())


class Net(Base):
    def training_step(self, batch, batch_idx):
        loss, strategy = self.body(batch).sum(), self.trainer.strategy
        communicated()
        report("log", self.log("a", loss))
        report("log with sync", self.log("b", loss, sync_dist=True))
        report("log for the epoch", self.log("c", loss, on_step=False, on_epoch=True, sync_dist=True))
        report("log on one rank", self.log("d", loss, sync_dist=True, rank_zero_only=True))
        report("log_dict with sync", self.log_dict({"e": loss}, sync_dist=True))
        log("all_gather", self.all_gather(loss).requires_grad, communicated())
        log("all_gather with gradients", self.all_gather(loss, sync_grads=True).requires_grad, communicated())
        report("reduce", strategy.reduce(torch.ones(1)))
        report("broadcast", strategy.broadcast("text"))
        report("barrier", strategy.barrier())
        report("decision", strategy.reduce_boolean_decision(True))
        return loss

    def validation_step(self, batch, batch_idx):
        communicated()
        report("log in validation", self.log("f", 1.0, sync_dist=True))
        report("log for the step", self.log("g", 1.0, on_step=True, sync_dist=True))

    def on_train_epoch_end(self):
        communicated()
        report("log at the end", self.log("h", 1.0, sync_dist=True))
        report("save_checkpoint", self.trainer.save_checkpoint("saved.ckpt"))
        self.announce()

    def on_save_checkpoint(self, checkpoint):
        log("on_save_checkpoint")

    @rank_zero_only
    def announce(self):
        log("first rank", self.trainer.is_global_zero)


L.Trainer(devices=PROCESSES, max_epochs=1, **QUIET).fit(Net(), loader(), loader())
