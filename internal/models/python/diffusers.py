import functools

import _host
import _network
import _outlines
import _torch
import diffusers._layouts as layouts
import peft
import torch
import transformers
from torch import nn
from torch.utils.checkpoint import checkpoint

__exports_inner__ = True


class FrozenDict(dict):
    def __getattr__(self, name):
        return self.setdefault(name, _host.unknown())

    __missing__ = __getattr__


def config_of(owner):
    return vars(owner).setdefault("_internal_dict", FrozenDict())


def constructor_parameters(cls):
    return _host.parameters_of(getattr(cls.__init__, "__wrapped__", cls.__init__))[1:]


def without_sizes(value):
    if not _host.is_known(value) or isinstance(value, bool):
        return value
    if isinstance(value, (tuple, list)):
        return [without_sizes(item) for item in value]
    return _host.unknown() if isinstance(value, int) else value


def saved_config(cls):
    """A checkpoint's file. The constructor's defaults stand for the kinds of layer that it names, but not for their sizes."""
    parameters = constructor_parameters(cls)
    return FrozenDict({name: without_sizes(default) for name, has_default, default, _, _ in parameters if has_default})


class ConfigMixin:
    config = property(config_of)

    def register_to_config(self, **kwargs):
        config_of(self).update(kwargs)

    @classmethod
    def load_config(cls, *args, return_unused_kwargs=False, **kwargs):
        config = saved_config(cls)
        return (config, _host.unknown()) if return_unused_kwargs else config

    @classmethod
    def from_config(cls, config=None, **kwargs):
        """The constructor gets the keys that it names. What cannot be read may set any of them."""
        values = {**config, **kwargs} if _host.is_known(config) and config is not None else kwargs
        names = [parameter[0] for parameter in constructor_parameters(cls)]
        if not _host.is_known(config):
            return cls(**{name: values.get(name, _host.unknown()) for name in names})
        return cls(**{name: values[name] for name in names if name in values})


def register_to_config(constructor):
    @functools.wraps(constructor)
    def initialize(self, *args, **kwargs):
        parameters = _host.parameters_of(constructor)[1:]
        values = {name: default for name, has_default, default, _, _ in parameters if has_default}
        values.update(zip([parameter[0] for parameter in parameters], args))
        config_of(self).update({**values, **kwargs})
        constructor(self, *args, **kwargs)

    initialize.__wrapped__ = constructor
    return initialize


def checkpoint_module(module, *args):
    return checkpoint(module, *args, use_reentrant=False)


class ModelMixin(nn.Module):
    @classmethod
    def from_pretrained(cls, *args, torch_dtype=None, device_map=None, **kwargs):
        model = cls(**{name: kwargs.get(name, value) for name, value in saved_config(cls).items()})
        return _torch.convert(model, "to", device=None if device_map is None else _host.unknown(), dtype=torch_dtype).eval()

    def enable_gradient_checkpointing(self, gradient_checkpointing_func=None):
        for module in _torch.modules(self):
            if _host.is_known(module) and "gradient_checkpointing" in vars(module):
                module.gradient_checkpointing = True
                module._gradient_checkpointing_func = gradient_checkpointing_func or checkpoint_module


class PeftAdapterMixin:
    def add_adapter(self, adapter_config=None, *args, **kwargs):
        peft.inject_adapter_in_model(adapter_config, self)

    def _switch_adapters(self, enabled):
        for module in _torch.modules(self):
            if _host.is_known(module) and isinstance(module, peft.Adapter):
                module.requires_grad_(enabled)._enabled = enabled

    def enable_adapters(self):
        self._switch_adapters(True)

    def disable_adapters(self):
        self._switch_adapters(False)


class Library(PeftAdapterMixin):
    """What the library's own networks share."""

    @classmethod
    def from_config(cls, config=None, **kwargs):
        return cls(**config) if _host.is_known(config) and config is not None else cls()

    @classmethod
    def from_unet(cls, *args, **kwargs):
        return cls()

    from_transformer = from_unet

    @classmethod
    def from_single_file(cls, *args, **kwargs):
        return cls().eval()


class Network(Library, _network.Part):
    def __init__(self, *args, dropout=0.0, **kwargs):
        _network.Part.__init__(self)
        if _host.is_known(dropout) and dropout:
            self._dropout = nn.Dropout(dropout)

    def forward(self, *args, **kwargs):
        output = _network.Part.forward(self, *args, **kwargs)
        if "_dropout" in vars(self):
            output = _torch.summarize((), self._dropout(_torch.differentiable_copy(output)), ())
        return _outlines.run_network(self, args[0] if args else None, output)


class AutoencoderKL(Library, _network.LaidOut):
    _layout = layouts.AutoencoderKL


class BaseOutput(transformers.ModelOutput):
    pass


class Scheduler:
    def __init__(self, *args, **kwargs):
        pass

    def __getattr__(self, name):
        return vars(self).setdefault(name, _host.unknown())

    @classmethod
    def from_pretrained(cls, *args, **kwargs):
        return cls()

    from_config = from_pretrained

    def add_noise(self, original_samples=None, noise=None, timesteps=None, sample=None):
        return (sample if original_samples is None else original_samples) * 2.0 + noise * 2.0

    def scale_noise(self, sample, timestep=None, noise=None):
        return self.add_noise(sample, noise)

    def scale_model_input(self, sample, timestep=None):
        return sample

    def step(self, model_output, timestep=None, sample=None, *args, **kwargs):
        return _torch.summarize((), (model_output, sample), ())

    get_velocity = add_noise


class EMAModel:
    """It writes to parameters only through .data, which autograd does not notice."""

    def __init__(self, *args, **kwargs):
        self.shadow_params = _host.sample_of([torch.FloatTensor()])

    def step(self, *args, **kwargs):
        pass

    copy_to = store = restore = to = pin_memory = step


def cast_training_params(model, dtype=None):
    pass


def compute_snr(noise_scheduler, timesteps):
    return torch.FloatTensor()


def compute_density_for_timestep_sampling(*args, **kwargs):
    return torch.FloatTensor()


compute_loss_weighting_for_sd3 = randn_tensor = compute_density_for_timestep_sampling


def get_scheduler(name, optimizer, *args, **kwargs):
    return torch.optim.lr_scheduler.LambdaLR(optimizer)


def is_compiled_module(module):
    return _host.is_known(module) and "_orig_mod" in vars(module)


def rearranged(latents, *args, **kwargs):
    return _torch.rearrange(latents)


class DiffusionPipeline:
    """It runs the networks that it is given without gradients, and leaves their modes alone."""

    def __init__(self, *args, **components):
        vars(self).update(components)

    @classmethod
    def from_pretrained(cls, *args, **components):
        pipeline = object.__new__(cls)
        vars(pipeline).update(components)
        return pipeline

    def register_modules(self, **components):
        vars(self).update(components)

    def to(self, *args, **kwargs):
        return self

    _pack_latents = _unpack_latents = staticmethod(rearranged)


class LibraryPipeline(DiffusionPipeline):
    def __call__(self, *args, **kwargs):
        with torch.no_grad():
            for component in vars(self).values():
                if _network.is_part(component):
                    component(torch.FloatTensor())
        return _host.unknown()


class LoraLoaderMixin:
    @classmethod
    def _modify_text_encoder(cls, text_encoder, *args, **kwargs):
        """How text encoders got their adapters before the library used PEFT."""
        adapters = peft.adapt(text_encoder, None, True)[0]
        return [parameter for adapter in adapters for parameter in adapter.parameters()] or _host.unknown()


def __getattr__(name):
    if name.endswith("Scheduler"):
        return Scheduler
    if name.endswith("Pipeline"):
        return LibraryPipeline
    is_network = name.endswith(("Model", "Attention", "FeedForward", "Embedding", "Block2D", "sample2D"))
    return Network if is_network or name.startswith("Autoencoder") else None
