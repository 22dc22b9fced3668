import functools

import _host
import _torch
import torch
from _network import Part
from torch import nn
from torch.utils.checkpoint import checkpoint

# The families whose forward saves a buffer: position or token type indices, or a causal mask.
INDEXED_BY_BUFFER = ("bert", "roberta", "xlmroberta", "electra", "albert")
MASKED_BY_BUFFER = ("gpt2",)
FAMILIES = (*INDEXED_BY_BUFFER, *MASKED_BY_BUFFER, "auto")


def family_in(name):
    """The family of a model on the hub, by the start of its name."""
    name = _host.shipped(name)
    if not _host.is_known(name) or not isinstance(name, str):
        return None
    family = name.split("/")[-1].lower().replace("xlm-", "xlm").removeprefix("distilgpt").split("-")[0]
    return "gpt2" if family == "2" else family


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
        vars(config).update({**stored, **kwargs} if _host.is_known(stored) else kwargs)
        if config.model_type in (None, "auto"):
            config.model_type = family_in(name)
        return config


PreTrainedConfig = PretrainedConfig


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


class PreTrainedModel(nn.Module):
    config_class = PretrainedConfig
    base_model_prefix = ""
    is_gradient_checkpointing = False

    def __init__(self, config=None, *args, **kwargs):
        nn.Module.__init__(self)
        self.config = config

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path=None, *args, config=None, **kwargs):
        if config is None:
            config = PretrainedConfig.from_pretrained(pretrained_model_name_or_path)
        return cls(config, *args).eval()

    @classmethod
    def from_config(cls, config, **kwargs):
        return cls(config)

    def post_init(self):
        if _host.is_known(self.config) and self.config.gradient_checkpointing:
            self.gradient_checkpointing_enable({"use_reentrant": True})

    def gradient_checkpointing_enable(self, gradient_checkpointing_kwargs=None, **kwargs):
        options = gradient_checkpointing_kwargs
        if options is None:
            options = {"use_reentrant": _host.below("transformers", "5.0")}
        self._switch_checkpointing(True, functools.partial(checkpoint, enabled_at=_torch.here(), **options))

    def gradient_checkpointing_disable(self):
        self._switch_checkpointing(False, None)

    def _switch_checkpointing(self, enabled, function):
        self.is_gradient_checkpointing = enabled
        for module in self.modules():
            if _host.is_known(module) and hasattr(module, "gradient_checkpointing"):
                module.gradient_checkpointing, module._gradient_checkpointing_func = enabled, function

    def enable_input_require_grads(self):
        for module in self.modules():
            if _host.is_known(module) and isinstance(module, Pretrained):
                module._inputs_require_grad = True

    def generate(self, *args, **kwargs):
        return torch.LongTensor()

    def resize_token_embeddings(self, *args, **kwargs):
        pass

    init_weights = tie_weights = save_pretrained = resize_token_embeddings


class Pretrained(PreTrainedModel, Part):
    """Embeddings, and a stack of blocks that may be checkpointed."""

    _family = "auto"
    _inputs_require_grad = _owns_adapter = False
    gradient_checkpointing = False

    def __init__(self, config=None, *args, **kwargs):
        Part.__init__(self)
        self.config = PretrainedConfig() if config is None else config
        self._blocks = _torch.parameter(None, True, summary=True)
        family = self._family
        if family == "auto" and _host.is_known(self.config):
            family = _host.shipped(self.config.model_type)
        if family in INDEXED_BY_BUFFER:
            self._buffer = "position_ids"
        elif family in MASKED_BY_BUFFER and _host.below("transformers", "4.41"):
            self._buffer = "attn.bias"
        else:
            self._buffer = None
        if self._buffer is not None:
            self.register_buffer(self._buffer, torch.LongTensor())
        self.post_init()

    def get_input_embeddings(self):
        return Embeddings(self)

    def get_output_embeddings(self):
        return self["lm_head"]

    def add_adapter(self, *args, **kwargs):
        Part.add_adapter(self)
        self._owns_adapter = True

    def _own_weights(self):
        return self.weight

    def _run_blocks(self, hidden):
        return _torch.summarize((self._blocks, self._adapter), hidden, ())

    def forward(self, *args, **kwargs):
        hidden = Part.forward(self, *args, **kwargs)
        if self._buffer is not None:
            hidden = hidden.masked_fill(getattr(self, self._buffer), 0.0)
        if self._inputs_require_grad or self._owns_adapter:
            hidden = hidden + torch.zeros((), requires_grad=True)
        if self.gradient_checkpointing and self.training:
            hidden = self._gradient_checkpointing_func(self._run_blocks, hidden)
        else:
            hidden = self._run_blocks(hidden)
        return _torch.summarize((), hidden, ())


class Embeddings:
    def __init__(self, model):
        self.model = model

    def __getattr__(self, name):
        return getattr(self.model["embeddings"], name)

    def __call__(self, input):
        embedded = self.model["embeddings"](input)
        return embedded.requires_grad_() if self.model._inputs_require_grad else embedded

    def register_forward_hook(self, hook):
        """What such a hook is for is to make the embeddings require grad."""
        self.model._inputs_require_grad = True


def unwrap_model(model, *args, **kwargs):
    return model.module if _host.is_known(model) and isinstance(model, nn.parallel.DistributedDataParallel) else model
