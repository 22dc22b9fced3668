"""mmcv, and what mmengine has kept of it: configurations, registries, wrappers and runners."""

import argparse

import _host
import _network
import _torch
import easydict
import omegaconf
import torch
from torch import nn

__exports_inner__ = True
Sequential = nn.Sequential
ModuleList = nn.ModuleList
MMDataParallel = nn.DataParallel


class DictAction(argparse.Action):
    pass


def is_mapping(value):
    return _host.is_known(value) and isinstance(value, dict)


class ConfigDict(easydict.EasyDict):
    def merge(self, changes):
        if not _host.is_known(changes):
            return dict.update(self, changes)
        for key, value in changes.items():
            if is_mapping(value) and not _host.shipped(value.pop("_delete_", False)) and is_mapping(self.get(key)):
                ConfigDict.merge(self[key], value)
            else:
                self[key] = self._wrap(value)

    def update(self, *args, **kwargs):
        self.merge(dict(*args, **kwargs))


def read_bases(names, folder):
    merged = Config()
    for name in [names] if isinstance(names, str) else names:
        dict.update(merged, Config.fromfile(f"{folder}/{_host.shipped(name)}"))
    return merged


class read_base:
    """What a configuration imports in this block becomes its own."""

    def __enter__(self):
        pass

    def __exit__(self, *exception):
        _host.offer_globals(Config)


class Config(ConfigDict):
    @staticmethod
    def fromfile(filename, *args, **kwargs):
        own = _host.load(str(filename), Config, base_key="_base_", read_bases=read_bases)
        if not is_mapping(own) or "_base_" not in own:
            return own
        merged = own.pop("_base_")
        merged.merge(own)
        return merged

    def merge_from_dict(self, options, **kwargs):
        if _host.is_known(options):
            for key, value in options.items():
                omegaconf.set_dotted(self, key, value)


class BaseModule(nn.Module):
    def init_weights(self, *args, **kwargs):
        pass


class Assembly(_network.Part):
    """A library's model whose configuration names parts of the project's, which it runs in order."""

    def __init__(self, config):
        _network.Part.__init__(self)
        self._stages = nn.ModuleList()
        for name, part in config.items():
            if _host.is_known(part) and isinstance(part, dict) and definition_for(part) is not None:
                self._stages.append(build_from_cfg(part))
                setattr(self, name, self._stages[-1])

    def forward(self, *args, **kwargs):
        features = _torch.data(False)
        for stage in self._stages:
            features = stage(features)
        return _torch.summarize(self.weight, features, ())

    train_step = forward


def definition_for(config):
    kind = _host.shipped(config.get("type"))
    return _host.find_definition(kind) if isinstance(kind, str) else kind


def build_from_cfg(cfg, registry=None, default_args=None, **kwargs):
    if not _host.is_known(cfg):
        return _host.unknown()
    definition = definition_for(cfg)
    if definition is None:
        return Assembly(cfg)
    options = {**(default_args or {}), **cfg}
    del options["type"]
    return definition(**options)


class Registry:
    """What is registered is found by its name in the project, so a library's registries need no model of their own."""

    def __init__(self, *args, **kwargs):
        pass

    def register_module(self, name=None, force=False, module=None):
        return name if callable(name) else lambda definition: definition

    register = register_module

    def get(self, name):
        return _host.find_definition(name) or _host.unknown()

    def build(self, cfg, *args, default_args=None, **kwargs):
        return build_from_cfg(cfg, self, default_args)


MODELS = RUNNERS = Registry()


def init_dist(launcher, backend="nccl", **kwargs):
    _torch.init_process_group(backend)


def get_dist_info():
    return (_host.rank(), _host.world_size()) if torch.distributed.is_initialized() else (0, 1)


class MMDistributedDataParallel(nn.parallel.DistributedDataParallel):
    def train_step(self, *args, **kwargs):
        return self._around(self.module.train_step, *args, **kwargs)


def build_optimizer(model, cfg=None):
    return torch.optim.SGD(model.parameters())


class BaseRunner:
    def __init__(self, model, batch_processor=None, optimizer=None, **kwargs):
        self.model = model
        self.optimizer = build_optimizer(model) if optimizer is None else optimizer

    def run(self, *args, **kwargs):
        self.model.train()
        for batch in torch.utils.data.DataLoader(None, sampler=_host.unknown()):
            step = getattr(self.model, "train_step", None)
            outputs = self.model(batch) if step is None else step(batch, self.optimizer)
            self.optimizer.zero_grad()
            _torch.backward_for_hook(outputs)
            self.optimizer.step()


EpochBasedRunner = IterBasedRunner = BaseRunner


def build_runner(cfg, default_args=None):
    return BaseRunner(**default_args)


def train_with_runner(model, dataset, cfg, distributed=False, **kwargs):
    _torch.relocate(model, _host.unknown(), _host.unknown())
    if distributed:
        search = cfg.get("find_unused_parameters", False)
        model = MMDistributedDataParallel(
            model, broadcast_buffers=False, find_unused_parameters=search, framework="mmcv"
        )
    BaseRunner(model).run()


def build_norm_layer(cfg, num_features, postfix=""):
    kind = _host.shipped(cfg["type"]) if _host.is_known(cfg) else None
    layer = {"BN": nn.BatchNorm2d, "SyncBN": nn.SyncBatchNorm}.get(kind)
    # Any other kind may normalise any dimension.
    return f"norm{postfix}", nn.LayerNorm(_host.unknown()) if layer is None else layer(num_features)


class ConvModule(nn.Module):
    def __init__(self, in_channels, out_channels, *args, norm_cfg=None, act_cfg=(), inplace=True, **kwargs):
        super().__init__()
        self.conv = nn.Conv2d(in_channels, out_channels, 1, bias=norm_cfg is None)
        self.bn = nn.Identity() if norm_cfg is None else build_norm_layer(norm_cfg, out_channels)[1]
        self.activate = nn.ReLU(inplace) if _host.is_known(act_cfg) and act_cfg == () else nn.Identity()

    def forward(self, x):
        return self.activate(self.bn(self.conv(x)))
