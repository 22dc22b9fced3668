# processes: 1 2
import torch
from conformance import PROCESSES, communicated, log
from lightning.fabric import Fabric
from torch import nn


class Net(nn.Linear):
    def forward(self, x):
        log("forward")
        return super().forward(x)

    def generate(self, x):
        log("generate")
        return super().forward(x)


class Listener:
    def on_step(self, word):
        log("called", word)


def report(name, result=None):
    log(name, communicated())


def exercise(fabric):
    log("rank", fabric.global_rank, fabric.world_size, fabric.is_global_zero)
    net, x = Net(2, 2), torch.ones(4, 2)
    communicated()
    model, optimizer = fabric.setup(net, torch.optim.SGD(net.parameters()))
    log("setup", model.module is net, model.in_features, communicated())
    report("backward", fabric.backward(model(x).sum()))
    report("clip", fabric.clip_gradients(model, optimizer, max_norm=1.0))
    report("step", optimizer.step())
    with fabric.no_backward_sync(model):
        loss = model(x).sum()
        communicated()
        report("backward without sync", fabric.backward(loss))
    model.mark_forward_method("generate")
    loss = model.generate(x).sum()
    communicated()
    report("backward of a marked method", fabric.backward(loss))
    with fabric.autocast():
        log("autocast")
    leaf = torch.ones(1, requires_grad=True)
    log("all_gather", fabric.all_gather(leaf).requires_grad, communicated())
    log("all_gather with gradients", fabric.all_gather(leaf, sync_grads=True).requires_grad, communicated())
    log("all_reduce", fabric.all_reduce(leaf * 2).requires_grad, communicated())
    report("broadcast", fabric.broadcast(1))
    report("save", fabric.save("saved.ckpt", {"model": model}))
    report("load", fabric.load("saved.ckpt", {"model": model}))
    fabric.call("on_step", word="once")


if PROCESSES == 1:
    Fabric(accelerator="cpu", callbacks=[Listener()]).launch(exercise)
mixed = Fabric(accelerator="cpu", devices=str(PROCESSES), precision="bf16-mixed")
mixed.launch()
exercise(mixed)
