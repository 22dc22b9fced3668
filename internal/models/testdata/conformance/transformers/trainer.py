# processes: 1 2
# environments: current older
import torch
from _tiny import QUIET
from conformance import communicated, log
from torch import nn
from transformers import Trainer, TrainerCallback, TrainingArguments


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Linear(2, 1)

    def forward(self, x, labels=None):
        log("forward", self.training)
        return {"logits": self.body(x)}


def loss_of(outputs, labels, num_items_in_batch=None):
    log("compute_loss_func")
    return outputs["logits"].mean()


class Watcher(TrainerCallback):
    pass


def logger(event):
    return lambda self, args, state, control, model=None, **kwargs: log(event, model.body.weight.grad is not None)


for event in ("init_end", "train_begin", "epoch_begin", "step_begin", "pre_optimizer_step", "optimizer_step", "step_end"):
    setattr(Watcher, "on_" + event, logger(event))
for event in ("log", "prediction_step", "evaluate", "epoch_end", "train_end"):
    setattr(Watcher, "on_" + event, logger(event))


class Logged(Trainer):
    def create_optimizer(self, *args):
        log("create_optimizer")
        return super().create_optimizer()

    def training_step(self, model, inputs, num_items_in_batch=None):
        log("training_step", type(model).__name__)
        communicated()
        loss = super().training_step(model, inputs, num_items_in_batch)
        log("reduced", communicated(), loss.requires_grad)
        return loss

    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        log("compute_loss", type(model).__name__, return_outputs)
        return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)

    def log(self, logs, start_time=None):
        log("log", self.is_world_process_zero())
        super().log(logs, start_time)


rows = [{"x": torch.ones(2), "labels": 1} for _ in range(48)]
arguments = TrainingArguments(num_train_epochs=1, logging_steps=1, eval_strategy="epoch", **QUIET)
Logged(Net(), arguments, train_dataset=rows, eval_dataset=rows[:2], compute_loss_func=loss_of, callbacks=[Watcher]).train()
