"""The trainers call the hooks of every version. A subclass overrides only those that its own version has."""

import copy
import dataclasses

import _host
import _torch
import peft
import torch
import transformers
from torch import nn
from transformers._arguments import TrainingArguments

__exports_inner__ = True


@dataclasses.dataclass
class BaseConfig(TrainingArguments):
    gradient_checkpointing: bool = not _host.surely_below("trl", "0.22")
    bf16: bool = not _host.surely_below("trl", "0.19")
    logging_steps: float = 10


SFTConfig = DPOConfig = GRPOConfig = RLOOConfig = RewardConfig = KTOConfig = ORPOConfig = CPOConfig = BaseConfig
BCOConfig = GKDConfig = OnlineDPOConfig = PRMConfig = BaseConfig


class TrlParser(transformers.HfArgumentParser):
    def parse_args_and_config(self, args=None, return_remaining_strings=False, **kwargs):
        return self.parse_args_into_dataclasses(args, return_remaining_strings)


def is_peft(model):
    return _host.is_known(model) and isinstance(model, peft.PeftModel)


def loaded(model, factory):
    return factory.from_pretrained(model) if _host.is_known(model) and isinstance(model, str) else model


def create_reference_model(model, *args, **kwargs):
    return copy.deepcopy(model).requires_grad_(False).eval()


def disable_dropout_in_model(model):
    for module in _torch.modules(model):
        if _host.is_known(module) and isinstance(module, nn.Dropout):
            module.p = 0


def selective_log_softmax(logits, index):
    return logits.log_softmax(-1).gather(-1, index.unsqueeze(-1)).squeeze(-1)


def masked_mean(values, mask, axis=None):
    return (values * mask).sum() / mask.sum()


class BaseTrainer(transformers.Trainer):
    _factory = transformers.AutoModelForCausalLM

    def __init__(self, model=None, args=None, *rest, peft_config=None, **kwargs):
        args, model = BaseConfig() if args is None else args, loaded(model, self._factory)
        if peft_config is not None:
            model = peft.get_peft_model(model, peft_config)
        if args.gradient_checkpointing:
            if is_peft(model):
                model.enable_input_require_grads()
            if args.gradient_checkpointing_kwargs is None and not _host.surely_below("trl", "0.27"):
                args.gradient_checkpointing_kwargs = {"use_reentrant": False}
        transformers.Trainer.__init__(self, model, args, *rest, **kwargs)

    def _gather_metrics(self):
        if not _host.surely_below("trl", "0.15"):
            self.accelerator.gather_for_metrics(torch.FloatTensor())


class SFTTrainer(BaseTrainer):
    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        result = transformers.Trainer.compute_loss(self, model, inputs, return_outputs, num_items_in_batch)
        self._gather_metrics()
        return result


GKDTrainer = SFTTrainer


class RewardTrainer(BaseTrainer):
    _factory = transformers.AutoModelForSequenceClassification

    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        """Chosen and rejected answers used to go through the model apart."""
        rewards = model(input_ids=_torch.data(True))["logits"]
        if _host.surely_below("trl", "0.24"):
            rewards = rewards - model(input_ids=_torch.data(True))["logits"]
        self._gather_metrics()
        loss = -nn.functional.logsigmoid(rewards).mean()
        return (loss, _host.unknown()) if return_outputs else loss


PRMTrainer = BaseTrainer


def log_probabilities(model):
    return selective_log_softmax(model(input_ids=_torch.data(True)).logits, torch.LongTensor())


class PreferenceTrainer(BaseTrainer):
    """Trains on pairs of answers, without a reference model."""

    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        return self._compute_loss(model, inputs, return_outputs)

    def _compute_loss(self, model, inputs, return_outputs):
        loss, metrics = self.get_batch_loss_metrics(model, inputs, "train")
        return (loss, metrics) if return_outputs else loss

    def get_batch_loss_metrics(self, model, batch, train_eval="train"):
        loss = _torch.summarize((), self.concatenated_forward(model, batch), ())
        self._gather_metrics()
        return loss, _host.unknown()

    def concatenated_forward(self, model, batch, *args, **kwargs):
        """A tuple in some versions and a dict in others."""
        return _torch.summarize((), log_probabilities(model), ())

    def prediction_step(self, model, inputs, prediction_loss_only=None, ignore_keys=None):
        with torch.no_grad():
            self.get_batch_loss_metrics(model, inputs, "eval")
        return _torch.data(True), None, None


ORPOTrainer = CPOTrainer = PreferenceTrainer


class DPOTrainer(PreferenceTrainer):
    def __init__(self, model=None, ref_model=None, args=None, *rest, **kwargs):
        BaseTrainer.__init__(self, model, args, *rest, **kwargs)
        disable_dropout_in_model(self.model)
        if ref_model is None and not is_peft(self.model):
            ref_model = self._factory.from_pretrained(_host.unknown())
        self.ref_model = loaded(ref_model, self._factory)

    def get_batch_loss_metrics(self, model, batch, train_eval="train"):
        output = self.concatenated_forward(model, batch)
        is_tuple = _host.is_known(output) and isinstance(output, tuple)
        chosen, rejected = output[:2] if is_tuple else (output["chosen_logps"], output["rejected_logps"])
        losses = self.dpo_loss(chosen, rejected, _torch.data(True), _torch.data(True))[0]
        self._gather_metrics()
        # The other results can be terms of the loss too, under options that are not modelled.
        return _torch.summarize((), losses.mean(), output), _host.unknown()

    def dpo_loss(self, chosen_logps, rejected_logps, ref_chosen_logps, ref_rejected_logps, *args, **kwargs):
        margin = (chosen_logps - rejected_logps) - (ref_chosen_logps - ref_rejected_logps)
        return -nn.functional.logsigmoid(margin * 2.0), _torch.data(True), _torch.data(True)


class KTOTrainer(DPOTrainer):
    get_batch_loss_metrics = PreferenceTrainer.get_batch_loss_metrics

    def concatenated_forward(self, model, batch, *args, **kwargs):
        return self.forward(model, batch)

    def forward(self, model, batch):
        return PreferenceTrainer.concatenated_forward(self, model, batch)


BCOTrainer = KTOTrainer


class GRPOTrainer(BaseTrainer):
    def __init__(self, model=None, reward_funcs=None, args=None, train_dataset=None, eval_dataset=None, *rest, **kwargs):
        BaseTrainer.__init__(self, model, args, train_dataset=train_dataset, eval_dataset=eval_dataset, **kwargs)
        self.reward_funcs = reward_funcs if _host.is_known(reward_funcs) and isinstance(reward_funcs, list) else [reward_funcs]

    def _prepare_inputs(self, generation_batch):
        return self._generate_and_score_completions(generation_batch)

    def _generate_and_score_completions(self, inputs):
        for function in self.reward_funcs:
            if _host.is_known(function) and callable(function) and not _torch.is_module(function):
                function(prompts=_host.unknown(), completions=_host.unknown(), completion_ids=_host.unknown())
        self._gather_metrics()
        return _torch.batch(True)

    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        return self._compute_loss(model, inputs)

    def _compute_loss(self, model, inputs):
        logps = self._get_per_token_logps_and_entropies(model, _torch.data(True), _torch.data(True), _host.unknown())[0]
        self._gather_metrics()
        return -(torch.exp(logps - logps.detach()) * inputs["advantages"]).mean()

    def _get_per_token_logps_and_entropies(self, model, input_ids, attention_mask, logits_to_keep, *args, **kwargs):
        """How many results follow the first differs between versions."""
        result = _torch.summarize((), (), ())
        _torch.set_field(result, 0, self._get_per_token_logps(model, input_ids, attention_mask, logits_to_keep))
        return result

    def _get_per_token_logps(self, model, *args, **kwargs):
        return log_probabilities(model)

    def prediction_step(self, model, inputs, prediction_loss_only=None, ignore_keys=None):
        inputs = self._prepare_inputs(inputs)
        with torch.no_grad():
            self.compute_loss(model, inputs)
        return _torch.data(True), None, None


RLOOTrainer = GRPOTrainer
