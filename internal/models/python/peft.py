import contextlib

import _host
import _network
import _torch
import transformers
from torch import nn
from transformers._networks import Pretrained, Stack

__exports_inner__ = True


class TaskType:
    SEQ_CLS = "SEQ_CLS"
    SEQ_2_SEQ_LM = "SEQ_2_SEQ_LM"
    CAUSAL_LM = "CAUSAL_LM"
    TOKEN_CLS = "TOKEN_CLS"
    QUESTION_ANS = "QUESTION_ANS"
    FEATURE_EXTRACTION = "FEATURE_EXTRACTION"


class PeftConfig:
    task_type = target_modules = modules_to_save = None
    inference_mode = is_prompt_learning = False

    def __init__(self, *args, **kwargs):
        vars(self).update(kwargs)


class PromptLearningConfig(PeftConfig):
    is_prompt_learning = True


LoraConfig = AdaLoraConfig = IA3Config = LoHaConfig = LoKrConfig = OFTConfig = BOFTConfig = VeraConfig = PeftConfig
PromptTuningConfig = PrefixTuningConfig = PromptEncoderConfig = PromptLearningConfig
# The heads that PEFT trains for a task without being told.
TASK_HEADS = {TaskType.SEQ_CLS: ("classifier", "score"), TaskType.TOKEN_CLS: ("classifier", "score"), TaskType.QUESTION_ANS: ("qa_outputs",)}


class Adapter(nn.Module):
    """The adapters inside one part of a network: those of its last block, and all others."""

    _is_part = _enabled = True

    def __init__(self, trains, exact=False):
        nn.Module.__init__(self)
        self.weight, self._last = _network.weights(trains, exact), _network.weights(trains, exact)

    def active_weights(self):
        return (self.weight, self._last) if self._enabled else None

    def _add_to(self, module, inputs, output):
        """As a forward hook, it adapts one of the project's own layers."""
        return output + _torch.summarize(self.active_weights(), inputs, ()) if self._enabled else None


def option(config, name):
    value = getattr(config, name) if _host.is_known(config) and config is not None else None
    return value if _host.is_known(value) else None


def names_in(config, name):
    names = option(config, name)
    return [each for each in names if _host.is_known(each)] if isinstance(names, (list, tuple, set)) else []


def matching(model, names):
    """The modules that PEFT finds by the ends of their names."""
    found = []
    for path, module in _torch.named_modules(model) if names else ():
        if not _host.is_known(module):
            continue
        if any(path == name or path.endswith("." + name) for name in names):
            found.append(module)
        elif isinstance(module, Pretrained) and "model_type" not in module._layout:
            found += [getattr(module, name) for name in names if (name == "lm_head" and "_head" in vars(module)) or module._shortcut(name) is not None]
    return found


def adapt(model, config, trains):
    """Freezes the model and puts adapters into it. It gives them, and the modules that are trained whole."""
    model.requires_grad_(False)
    adapters, modules = [], [module for module in _torch.modules(model) if _host.is_known(module)]
    stacks = [module for module in modules if isinstance(module, Stack)]
    for part in stacks or [module for module in modules[:1] if isinstance(module, _network.Part)]:
        # The configuration may choose the blocks.
        part._adapter = Adapter(trains, bool(stacks) and option(config, "layers_to_transform") is None and part._has_last_block)
        adapters.append(part._adapter)
    for layer in matching(model, names_in(config, "target_modules")):
        if isinstance(layer, (nn.Linear, nn.Embedding, nn.Conv1d, nn.Conv2d)):
            layer._adapter = Adapter(trains)
            layer.register_forward_hook(layer._adapter._add_to)
            adapters.append(layer._adapter)
    heads = TASK_HEADS.get(option(config, "task_type"), ())
    saved = matching(model, [*names_in(config, "modules_to_save"), *heads])
    saved += [module._head for module in modules if heads and "_head" in vars(module)]
    for module in saved:
        module.requires_grad_(trains)
    return adapters, saved


def inject_adapter_in_model(peft_config, model, *args, **kwargs):
    if not adapt(model, peft_config, True)[0]:
        model._adapter = Adapter(True)
        model.register_forward_hook(model._adapter._add_to)
    return model


class Tuner(nn.Module):
    """What PeftModel calls its base_model."""

    def __init__(self, model):
        nn.Module.__init__(self)
        self.model = model

    def __getattr__(self, name):
        return getattr(self.model, name)

    def forward(self, *args, **kwargs):
        return self.model.forward(*args, **kwargs)


class PeftModel(nn.Module):
    """It is no PreTrainedModel."""

    _loaded_frozen_at = _outer = None

    def __init__(self, model, peft_config=None, *args, **kwargs):
        nn.Module.__init__(self)
        self.base_model = Tuner(model)
        self._is_prompt = bool(option(peft_config, "is_prompt_learning"))
        trains = not option(peft_config, "inference_mode")
        if self._is_prompt:
            adapters, saved = (), ()
            model.requires_grad_(False)
        else:
            adapters, saved = adapt(model, peft_config, trains)
        if not adapters:
            self._outer = Adapter(trains)
        # Closures keep these from counting as members twice.
        self._adapters, self._saved = lambda: adapters or [self._outer], lambda: saved
        if _host.is_known(model) and isinstance(model, transformers.PreTrainedModel) and model.is_gradient_checkpointing:
            model.enable_input_require_grads()

    @classmethod
    def from_pretrained(cls, model, model_id=None, adapter_name=None, is_trainable=False, **kwargs):
        loaded = cls(model, PeftConfig(inference_mode=not is_trainable))
        loaded._loaded_frozen_at = _torch.here()
        return loaded

    def __getattr__(self, name):
        return getattr(self.base_model, name)

    def get_base_model(self):
        return self.base_model.model

    def forward(self, *args, **kwargs):
        outer = None if self._outer is None else self._outer.active_weights()
        if self._is_prompt and outer is not None:
            output = self.base_model(*args, **kwargs, prompt=_torch.summarize(outer, (), ()))
        else:
            output = self.base_model(*args, **kwargs)
            output = output if outer is None else _torch.summarize(outer, output, ())
        _torch.note_frozen(output, self._loaded_frozen_at)
        return output

    def _switch(self, enabled):
        """Switching the adapters on makes them trainable, whatever they were before."""
        for adapter in self._adapters():
            adapter._enabled = enabled
        for module in (*self._adapters(), *self._saved()):
            module.requires_grad_(enabled)

    def enable_adapter_layers(self):
        self._switch(True)

    def disable_adapter_layers(self):
        self._switch(False)

    def set_adapter(self, adapter_name, inference_mode=False):
        self._switch(True)

    @contextlib.contextmanager
    def disable_adapter(self):
        self._switch(False)
        yield
        self._switch(True)

    def add_adapter(self, *args, **kwargs):
        """One set of adapters stands for all, of which any may be in use."""
        _torch.take_apart(self)

    load_adapter = add_adapter

    def merge_and_unload(self, *args, **kwargs):
        model = self.get_base_model()
        for adapter in self._adapters():
            adapter._enabled = False
            del adapter.weight, adapter._last
        return model

    unload = merge_and_unload


PeftModelForCausalLM = PeftModelForSequenceClassification = PeftModelForSeq2SeqLM = get_peft_model = PeftModel


def prepare_model_for_kbit_training(model, use_gradient_checkpointing=True, gradient_checkpointing_kwargs=None, **kwargs):
    """The model is taken to be quantized, as no other needs this."""
    model.requires_grad_(False)
    if use_gradient_checkpointing:
        model.enable_input_require_grads()
        model.gradient_checkpointing_enable(kwargs.get("activation_checkpointing_kwargs", gradient_checkpointing_kwargs))
    return model


def prepare_model_for_int8_training(model, *args, use_gradient_checkpointing=True, **kwargs):
    """It left PEFT before Transformers' checkpoints stopped being reentrant."""
    return prepare_model_for_kbit_training(model, use_gradient_checkpointing, {"use_reentrant": True})
