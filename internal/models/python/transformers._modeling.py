"""What the project's own models inherit."""

import functools

import _host
import _torch
import peft
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

# The starts of the hub's names that are not the model's type.
HUB_TYPES = {"distilgpt2": "gpt2", "distilroberta": "roberta", "xlm_roberta": "xlm-roberta"}


def model_type_in(name):
    """The type of a model on the hub, by the start of its name."""
    name = _host.shipped(name)
    if not _host.is_known(name) or not isinstance(name, str):
        return None
    start = name.split("/")[-1].lower().replace("xlm-", "xlm_").split("-")[0]
    return HUB_TYPES.get(start, start)


class PretrainedConfig:
    model_type = None
    gradient_checkpointing = False
    _attn_implementation = None

    def __init__(self, *args, **kwargs):
        vars(self).update(kwargs)

    def __getattr__(self, name):
        vars(self)[name] = _host.unknown()
        return vars(self)[name]

    @classmethod
    def from_pretrained(cls, name=None, *args, **kwargs):
        stored = _host.load(f"{name}/config.json")
        config = cls()
        if _host.is_known(stored):
            # The file describes the weights beside it, so its keys are no settings of the project.
            vars(config).update({key: _host.shipped(value) for key, value in stored.items()})
        vars(config).update(kwargs)
        if config.model_type is None:
            config.model_type = model_type_in(name)
        return config

    @classmethod
    def for_model(cls, model_type, *args, **kwargs):
        return cls(model_type=model_type, **kwargs)


PreTrainedConfig = AutoConfig = PretrainedConfig


class ModelOutput(dict):
    def __init__(self, *args, **fields):
        self.update(fields)

    def __post_init__(self):
        self.update(vars(self))

    def __getattr__(self, name):
        return self.get(name)

    def __getitem__(self, key):
        return self.get(key) if isinstance(key, str) else self.to_tuple()[key]

    def to_tuple(self):
        return tuple(value for value in self.values() if value is not None)


def require_grad(module, input, output):
    output.requires_grad_(True)


class GenerationMixin:
    def generate(self, inputs=None, *args, return_dict_in_generate=False, input_ids=None, **kwargs):
        with torch.no_grad():
            scores = self(input_ids=torch.LongTensor())
        if _host.is_known(return_dict_in_generate) and not return_dict_in_generate:
            return torch.LongTensor()
        with torch.no_grad():
            return _torch.summarize(self.parameters(), scores, ())


class PreTrainedModel(nn.Module, GenerationMixin):
    config_class = PretrainedConfig
    base_model_prefix = ""
    main_input_name = "input_ids"
    is_gradient_checkpointing = _hf_peft_config_loaded = False
    _require_grads_hooks = ()

    def __init__(self, config=None, *args, **kwargs):
        nn.Module.__init__(self)
        self.config = config

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path=None, *args, config=None, **kwargs):
        if config is None:
            dropouts = {name: kwargs[name] for name in DROPOUTS if name in kwargs}
            config = PretrainedConfig.from_pretrained(pretrained_model_name_or_path, **dropouts)
        options = {"add_pooling_layer": kwargs["add_pooling_layer"]} if "add_pooling_layer" in kwargs else {}
        # The checkpoint and the arguments decide its dtype and its devices.
        return _torch.convert(cls._from_config(config, *args, **options), "to", _host.unknown()).eval()

    @classmethod
    def _from_config(cls, config, *args, **kwargs):
        return cls(config, *args, **kwargs)

    def post_init(self):
        if _host.is_known(self.config) and self.config.gradient_checkpointing:
            self._switch_checkpointing(True, functools.partial(checkpoint, enabled_at=_torch.here(), use_reentrant=True))

    def gradient_checkpointing_enable(self, gradient_checkpointing_kwargs=None, **kwargs):
        options, is_older = gradient_checkpointing_kwargs, _host.below("transformers", "5.0")
        if options is None:
            options = {"use_reentrant": is_older}
        self._switch_checkpointing(True, functools.partial(checkpoint, enabled_at=_torch.here(), **options))
        if self._hf_peft_config_loaded or (not is_older and self.main_input_name == "input_ids"):
            self.enable_input_require_grads()

    def gradient_checkpointing_disable(self):
        self._switch_checkpointing(False, None)
        if self._hf_peft_config_loaded:
            self.disable_input_require_grads()

    def _switch_checkpointing(self, enabled, function):
        self.is_gradient_checkpointing = enabled
        for module in _torch.modules(self):
            if _host.is_known(module) and hasattr(module, "gradient_checkpointing"):
                module.gradient_checkpointing, module._gradient_checkpointing_func = enabled, function

    def get_input_embeddings(self):
        base = vars(self).get(self.base_model_prefix)
        return vars(self).get("embed_tokens") if base is None else base.get_input_embeddings()

    def enable_input_require_grads(self):
        hooks, seen = [], []
        for module in _torch.modules(self):
            if _host.is_known(module) and isinstance(module, PreTrainedModel):
                embedding = module.get_input_embeddings()
                if embedding is not None and _host.is_known(embedding) and embedding not in seen:
                    seen.append(embedding)
                    hooks.append(embedding.register_forward_hook(require_grad))
        self._require_grads_hooks = hooks

    def disable_input_require_grads(self):
        for hook in self._require_grads_hooks:
            hook.remove()
        self._require_grads_hooks = ()

    def add_adapter(self, adapter_config=None, *args, **kwargs):
        peft.inject_adapter_in_model(adapter_config, self)
        self._hf_peft_config_loaded = True

    def resize_token_embeddings(self, *args, **kwargs):
        pass

    init_weights = tie_weights = save_pretrained = resize_token_embeddings


# The options that can turn a network's dropout off.
DROPOUTS = ("hidden_dropout_prob", "attention_probs_dropout_prob", "dropout", "resid_pdrop", "embd_pdrop", "attn_pdrop")


class GradientCheckpointingLayer(nn.Module):
    gradient_checkpointing = False

    def __call__(self, *args, **kwargs):
        if self.gradient_checkpointing and self.training:
            return self._gradient_checkpointing_func(functools.partial(_torch.call_module, self, **kwargs), *args)
        return _torch.call_module(self, *args, **kwargs)


def unwrap_model(model, *args, **kwargs):
    return model.module if _host.is_known(model) and isinstance(model, nn.parallel.DistributedDataParallel) else model
