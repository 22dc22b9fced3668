"""How code that no script reaches is run."""

import _host
import _torch
import lightning
import transformers


def call_twice(function, make_arguments):
    for _ in _host.stream(lambda index: index):
        args, kwargs = make_arguments()
        function(*args, **kwargs)


def train_module(module, make_arguments):
    for _ in range(2):
        args, kwargs = make_arguments()
        _torch.backward_for_hook(module(*args, **kwargs), assumed=True)


def train_unrolled(module, make_arguments, position):
    args, kwargs = make_arguments()
    first = module(*args, **kwargs)
    args, kwargs = make_arguments(first if position < 0 else first[position])
    _torch.backward_for_hook((first, module(*args, **kwargs)), assumed=True)


def fit_lightning_module(module):
    lightning.Trainer(devices=_host.unknown(), max_epochs=1, num_sanity_val_steps=0).fit(module, _host.unknown(), _host.unknown())


def run_trainer(trainer):
    trainer.model = _torch.opaque_module()
    trainer.args = transformers.TrainingArguments()
    trainer.optimizer = trainer.lr_scheduler = trainer.eval_dataset = trainer.compute_loss_func = None
    transformers.Trainer._set_up(trainer, None)
    transformers.Trainer.train(trainer)
