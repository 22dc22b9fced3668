# processes: 1 2
import torch
from conformance import PROCESSES, log
from mmengine.evaluator import BaseMetric
from mmengine.hooks import Hook
from mmengine.model import BaseModel
from mmengine.runner import Runner
from torch import nn


class Net(BaseModel):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(2, 1)

    def forward(self, inputs, mode="tensor"):
        log("forward", mode, self.training)
        output = self.layer(inputs)
        return {"loss_fit": output.sum(), "size": output.abs().sum()} if mode == "loss" else [{}]

    def train_step(self, data, optim_wrapper):
        log("the module's own train_step")
        return super().train_step(data, optim_wrapper)


class Nothing(BaseMetric):
    default_prefix = "nothing"

    def process(self, data_batch, data_samples):
        self.results.append(0)

    def compute_metrics(self, results):
        return {}


class Logged(Hook):
    def before_run(self, runner):
        log("before_run", type(runner.model).__name__, runner.distributed, runner.rank, runner.world_size)
        if runner.distributed:
            log(runner.model.find_unused_parameters)

    def before_train(self, runner):
        log("before_train")

    def before_train_epoch(self, runner):
        log("before_train_epoch")

    def before_train_iter(self, runner, batch_idx, data_batch=None):
        log("before_train_iter")

    def after_train_iter(self, runner, batch_idx, data_batch=None, outputs=None):
        log("after_train_iter")

    def after_train_epoch(self, runner):
        log("after_train_epoch")

    def before_val(self, runner):
        log("before_val")

    def before_val_epoch(self, runner):
        log("before_val_epoch")

    def before_val_iter(self, runner, batch_idx, data_batch=None):
        log("before_val_iter")

    def after_val_iter(self, runner, batch_idx, data_batch=None, outputs=None):
        log("after_val_iter")

    def after_val_epoch(self, runner, metrics=None):
        log("after_val_epoch")

    def after_val(self, runner):
        log("after_val")

    def after_train(self, runner):
        log("after_train")

    def after_run(self, runner):
        log("after_run")


def loader(batches):
    return torch.utils.data.DataLoader([{"inputs": torch.ones(2)}] * batches)


if PROCESSES > 1:
    torch.distributed.init_process_group("gloo")  # mmengine would ask for a GPU
Runner(
    model=Net(),
    work_dir="work",
    train_dataloader=loader(3),
    val_dataloader=loader(1),
    train_cfg={"by_epoch": True, "max_epochs": 1},
    val_cfg={},
    val_evaluator=[Nothing()],
    optim_wrapper={"optimizer": {"type": "SGD", "lr": 0.1}},
    custom_hooks=[Logged()],
    default_hooks={"checkpoint": None},
    launcher="pytorch" if PROCESSES > 1 else "none",
    cfg={"model_wrapper_cfg": {"device_ids": None}},
    log_level="ERROR",
).train()
