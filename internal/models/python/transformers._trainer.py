import contextlib

import _host
import _torch
import accelerate
import torch
from torch.nn.parallel import DistributedDataParallel
from transformers._arguments import TrainingArguments
from transformers._modeling import PreTrainedModel

AdamW = Adafactor = torch.optim.AdamW


class Trainer:
    use_amp = use_apex = do_grad_scaling = is_deepspeed_enabled = is_fsdp_enabled = False
    label_smoother = sharded_ddp = lr_scheduler = None

    def __init__(self, model=None, args=None, *rest, model_init=None, optimizers=(None, None), **kwargs):
        self.args = TrainingArguments() if args is None else args
        self.model = self.model_wrapped = model_init() if model is None else model
        self.optimizer = optimizers[0]
        self.deepspeed = self.args.deepspeed
        self.accelerator = accelerate.Accelerator()
        self.train_dataset = kwargs.get("train_dataset", _host.unknown())

    def is_world_process_zero(self):
        return self.accelerator.is_main_process

    is_local_process_zero = is_world_process_zero

    def evaluate(self, *args, **kwargs):
        self.accelerator.gather(None)
        return _host.unknown()

    predict = evaluate

    def create_optimizer(self, *args, **kwargs):
        if self.optimizer is None:
            self.optimizer = AdamW(self.model.parameters())
        return self.optimizer

    create_optimizer_and_scheduler = create_optimizer

    def get_train_dataloader(self):
        return torch.utils.data.DataLoader(self.train_dataset, sampler=_host.unknown())

    def _prepare_inputs(self, inputs):
        return inputs

    def compute_loss_context_manager(self):
        return torch.autocast("cuda") if self.args.fp16 or self.args.bf16 else contextlib.nullcontext()

    autocast_smart_context_manager = compute_loss_context_manager

    def _wrap_model(self, model, training=True, dataloader=None):
        args = self.args
        if not training or not _host.launched() or args.deepspeed or args.fsdp or accelerate.is_wrapper(model):
            return model
        search = args.ddp_find_unused_parameters
        if search is None:
            search = not (isinstance(model, PreTrainedModel) and model.is_gradient_checkpointing)
        return DistributedDataParallel(
            model,
            broadcast_buffers=args.ddp_broadcast_buffers is None or args.ddp_broadcast_buffers,
            find_unused_parameters=search,
            framework="Trainer",
            configured_at=getattr(args, "_made_at", None),
        )

    def train(self, *args, **kwargs):
        if self.args.gradient_checkpointing:
            self.model.gradient_checkpointing_enable(self.args.gradient_checkpointing_kwargs)
        model = self.model_wrapped = self._wrap_model(self.model)
        self.create_optimizer()
        for batch in torch.utils.data.DataLoader(self.train_dataset, sampler=_host.unknown()):
            self.training_step(model, batch)
            self.optimizer.step()
            model.zero_grad()
        return _host.unknown()

    def training_step(self, model, inputs, num_items_in_batch=None):
        model.train()
        with self.compute_loss_context_manager():
            loss = self.compute_loss(model, self._prepare_inputs(inputs))
        _torch.backward_for_hook(loss)
        return loss.detach()

    def compute_loss(self, model, inputs, return_outputs=False, **kwargs):
        outputs = model(**inputs)
        loss = outputs["loss"] if _host.is_known(outputs) and isinstance(outputs, dict) else outputs[0]
        return (loss, outputs) if return_outputs else loss


Seq2SeqTrainer = Trainer
