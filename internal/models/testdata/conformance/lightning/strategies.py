# processes: 2
import lightning as L
from _parts import QUIET, Base, loader
from conformance import communicated, log
from lightning.pytorch.strategies import DDPStrategy
from torch.nn.parallel import DistributedDataParallel


class Net(Base):
    def on_before_backward(self, loss):
        communicated()

    def on_after_backward(self):
        wrapper = self.trainer.model
        log(isinstance(wrapper, DistributedDataParallel), wrapper.find_unused_parameters, wrapper.module is self, communicated())


def fit(title, **options):
    log(title)
    L.Trainer(max_epochs=1, **QUIET, **options).fit(Net(), loader())


fit("a number", devices=2)
fit("a string", devices="2")
fit("named", devices=2, strategy="ddp")
fit("searching", devices=2, strategy="ddp_find_unused_parameters_true")
fit("an object", devices=2, strategy=DDPStrategy(find_unused_parameters=True))
