import contextlib
import functools

import _host
import _torch
import accelerate
import torch
from _known import is_shipped_on
from torch.nn.parallel import DistributedDataParallel
from transformers._arguments import TrainingArguments
from transformers._callbacks import CallbackHandler, TrainerControl, TrainerState
from transformers._modeling import PreTrainedModel

AdamW = Adafactor = torch.optim.AdamW


def loader_of(dataset):
    loader = torch.utils.data.DataLoader(dataset, sampler=_host.unknown())
    loader._collates = False
    return loader


def accelerator_for(args):
    _torch.doubt_autocast(args.bf16, args.fp16)
    return accelerate.Accelerator(
        mixed_precision="bf16" if is_shipped_on(args.bf16) else "fp16" if is_shipped_on(args.fp16) else "no",
        cpu=args.use_cpu,
        deepspeed_plugin=accelerate.DeepSpeedPlugin(args.deepspeed) if is_shipped_on(args.deepspeed) and args.deepspeed else None,
        fsdp_plugin=accelerate.FullyShardedDataParallelPlugin() if is_shipped_on(args.fsdp) else None,
    )


def in_order_of_release(constructor):
    """4.46 put compute_loss_func in the eighth place, and so moved the arguments that follow."""

    @functools.wraps(constructor)
    def initialize(self, *args, **kwargs):
        if len(args) > 7 and _host.below("transformers", "4.46"):
            return constructor(self, *args[:7], None, *args[7:], **kwargs)
        return constructor(self, *args, **kwargs)

    return initialize


class Trainer:
    use_amp = use_apex = do_grad_scaling = False
    label_smoother = sharded_ddp = None

    @in_order_of_release
    def __init__(
        self,
        model=None,
        args=None,
        data_collator=None,
        train_dataset=None,
        eval_dataset=None,
        processing_class=None,
        model_init=None,
        compute_loss_func=None,
        compute_metrics=None,
        callbacks=None,
        optimizers=(None, None),
        *rest,
        tokenizer=None,
        **kwargs,
    ):
        self.args = TrainingArguments() if args is None else args
        self.model = self.model_wrapped = model_init() if model is None else model
        self.optimizer, self.lr_scheduler = optimizers
        self.train_dataset = _host.unknown() if train_dataset is None else train_dataset
        self.eval_dataset, self.compute_metrics = eval_dataset, compute_metrics
        self.processing_class = self.tokenizer = tokenizer if processing_class is None else processing_class
        self.compute_loss_func = compute_loss_func if _host.is_known(compute_loss_func) else None
        self._set_up(callbacks if _host.is_known(callbacks) else None)
        _torch.relocate(self.model, self.accelerator.device, None)
        self._notify("on_init_end")

    def _set_up(self, callbacks):
        self.state, self.control, self.callback_handler = TrainerState(), TrainerControl(), CallbackHandler(callbacks)
        self.accelerator, self.deepspeed = accelerator_for(self.args), self.args.deepspeed
        self.is_deepspeed_enabled = bool(self.args.deepspeed) or self.accelerator.distributed_type == "DEEPSPEED"
        self.is_fsdp_enabled = bool(self.args.fsdp) or self.accelerator.distributed_type == "FSDP"

    def _notify(self, event, **more):
        self.callback_handler._call(event, self, **more)

    def add_callback(self, callback):
        self.callback_handler.add_callback(callback)

    def remove_callback(self, callback):
        self.callback_handler.remove_callback(callback)

    pop_callback = remove_callback

    def is_world_process_zero(self):
        return self.accelerator.is_main_process

    is_local_process_zero = is_world_process_zero

    def create_optimizer(self, *args, **kwargs):
        if self.optimizer is None:
            self.optimizer = AdamW(self.model.parameters())
        return self.optimizer

    def create_optimizer_and_scheduler(self, num_training_steps=None):
        self.create_optimizer()

    def get_train_dataloader(self):
        return loader_of(self.train_dataset)

    def _prepare_inputs(self, inputs):
        return _torch.relocate(inputs, self.accelerator.device, _host.unknown() if self.is_deepspeed_enabled else None)

    def compute_loss_context_manager(self):
        return contextlib.nullcontext()

    autocast_smart_context_manager = compute_loss_context_manager

    def _wrap_model(self, model, training=True, dataloader=None):
        args = self.args
        if not training or accelerate.is_wrapper(model):
            return model
        if self.accelerator.distributed_type in ("DEEPSPEED", "FSDP"):
            return self.accelerator.prepare(model)
        if self.is_deepspeed_enabled or self.is_fsdp_enabled or not _host.launched() or _torch.is_frozen(model):
            return model
        search = args.ddp_find_unused_parameters
        if search is None:
            search = not (isinstance(model, PreTrainedModel) and model.is_gradient_checkpointing)
        return DistributedDataParallel(
            model,
            broadcast_buffers=args.ddp_broadcast_buffers is None or args.ddp_broadcast_buffers,
            find_unused_parameters=search,
            static_graph=bool(args.ddp_static_graph),
            framework="Trainer",
            configured_at=getattr(args, "_made_at", None),
        )

    def train(self, *args, **kwargs):
        if self.args.gradient_checkpointing:
            self.model.gradient_checkpointing_enable(self.args.gradient_checkpointing_kwargs)
        return self._inner_training_loop(args=self.args)

    def _inner_training_loop(self, *args, **kwargs):
        """One epoch stands for all. Each step is on one batch: accumulation only repeats its forward and backward."""
        self.create_optimizer_and_scheduler(_host.unknown())
        self.accelerator.prepare_model(self.model, evaluation_mode=True)
        model = self.model_wrapped = self._wrap_model(self.model)
        self.state.global_step = _host.counter()
        model.zero_grad()
        self._notify("on_train_begin")
        self._notify("on_epoch_begin")
        for batch in loader_of(self.train_dataset):
            self._notify("on_step_begin")
            self.training_step(model, batch, _host.unknown())
            self._step_optimizer(model)
            self._report("steps")
        self._notify("on_epoch_end")
        self._report("epoch")
        self.log(_host.unknown())
        self._notify("on_train_end")
        return _host.unknown()

    def _step_optimizer(self, model):
        self._notify("on_pre_optimizer_step")
        self.optimizer.step()
        self._notify("on_optimizer_step")
        model.zero_grad()
        self.state.global_step += 1
        self._notify("on_step_end")

    def _is_due(self, interval, strategy, steps):
        """Only the shipped schedules are followed, since each costs a run of the project's hooks."""
        strategy, steps = _host.shipped(strategy), _host.shipped(steps)
        if (_host.is_known(strategy) and strategy != interval) or (not _host.is_known(strategy) and interval == "steps"):
            return False
        return interval == "epoch" or self.state.global_step % (steps if _host.is_known(steps) and steps >= 1 else 500) == 0

    def _report(self, interval):
        args = self.args
        if self._is_due(interval, args.logging_strategy, args.logging_steps):
            self.accelerator.gather(torch.FloatTensor())
            self.log(_host.unknown(), _host.unknown())
        if self.eval_dataset is not None and self._is_due(interval, args.eval_strategy, args.eval_steps or args.logging_steps):
            self.evaluate()
        if self._is_due(interval, args.save_strategy, args.save_steps):
            self._notify("on_save")

    def log(self, logs, start_time=None):
        self._notify("on_log", logs=logs)

    def training_step(self, model, inputs, num_items_in_batch=None):
        model.train()
        inputs = self._prepare_inputs(inputs)
        with self.compute_loss_context_manager():
            loss = self.compute_loss(model, inputs, num_items_in_batch=num_items_in_batch)
        _torch.backward_for_hook(loss)
        return loss.detach()

    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        labels = None if self.compute_loss_func is None else inputs.pop("labels")
        outputs = model(**inputs)
        if self.compute_loss_func is not None:
            loss = self.compute_loss_func(outputs, labels, num_items_in_batch=num_items_in_batch)
        else:
            loss = outputs["loss"] if not _host.is_known(outputs) or isinstance(outputs, dict) else outputs[0]
        return (loss, outputs) if return_outputs else loss

    def evaluate(self, *args, **kwargs):
        self.evaluation_loop(loader_of(_host.unknown()), "Evaluation")
        self.log(_host.unknown())
        self._notify("on_evaluate", metrics=_host.unknown())
        return _host.unknown()

    def predict(self, *args, **kwargs):
        self.evaluation_loop(loader_of(_host.unknown()), "Prediction")
        self._notify("on_predict", metrics=_host.unknown())
        return _host.unknown()

    def evaluation_loop(self, dataloader, *args, **kwargs):
        """One batch stands for all. It goes to the model itself, not to its wrapper."""
        self.model.eval()
        self.prediction_step(self.model, _torch.batch(True), _host.unknown(), ignore_keys=None)
        self.accelerator.gather(torch.FloatTensor())
        self._notify("on_prediction_step")
        return _host.unknown()

    def prediction_step(self, model, inputs, prediction_loss_only=None, ignore_keys=None, **kwargs):
        inputs = self._prepare_inputs(inputs)
        with torch.no_grad(), self.compute_loss_context_manager():
            self.compute_loss(model, inputs, return_outputs=True, num_items_in_batch=_host.unknown())
        return _torch.data(True), _torch.data(True), _torch.data(True)

    def save_model(self, output_dir=None, _internal_call=False):
        if self.accelerator.distributed_type in ("DEEPSPEED", "FSDP"):
            self.accelerator.get_state_dict(self.model_wrapped)


Seq2SeqTrainer = Trainer
