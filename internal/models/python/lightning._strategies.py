"""How Lightning and Fabric choose a strategy, and what one does."""

import _host
import _precision
import _torch
import torch
from torch.distributed import _gather_for_framework, _reduce_for_framework, fsdp
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import _map_tensors


class Strategy:
    """It wraps nothing. Whether the job has several processes is known once a Trainer or a Fabric connects it."""

    _several = False

    def __init__(self, *args, **options):
        self._options, self._made_at = options, _torch.here()

    def _connect(self, several, accelerator, precision):
        self._several = several
        self.world_size = _host.world_size() if several else 1
        self.global_rank = self.local_rank = _host.rank() if several else 0
        self.is_global_zero = self.global_rank == 0
        on_gpu = accelerator in ("gpu", "cuda") or (accelerator != "cpu" and _host.has_gpu())
        self.root_device = torch.device("cuda" if on_gpu else "cpu")
        self._precision = str(precision) if _host.is_known(precision) else None

    def _start(self):
        if self._several and not _torch.is_initialized():
            _torch.init_process_group(self._options.get("process_group_backend") or _host.unknown())

    def _convert(self, module):
        if self._precision in ("16-true", "bf16-true", "64-true", "64"):
            {"1": module.half, "b": module.bfloat16, "6": module.double}[self._precision[0]]()
        _torch.relocate(module, None, self._true_dtype())
        return module.to(self.root_device)

    def _true_dtype(self):
        """That of the weights and the inputs; None if they keep their own."""
        if self._precision is None or self._precision.startswith("transformer-engine"):
            return _host.unknown()
        if self._precision in ("16-true", "bf16-true"):
            return torch.float16 if self._precision == "16-true" else torch.bfloat16
        return torch.float64 if self._precision in ("64-true", "64") else None

    def _wrap(self, module, framework, is_old=False):
        return module

    def _is_mixed(self):
        return self._precision in ("16", "bf16", "16-mixed", "bf16-mixed")

    def _autocast(self):
        if not self._is_mixed():
            return _precision.Defaults(None, self._true_dtype())
        return _precision.autocast(self.root_device, self._precision.removesuffix("-mixed"))

    def barrier(self, *args, **kwargs):
        if self._several:
            _torch.log_collective("barrier")

    def broadcast(self, obj, src=0):
        if self._several:
            _torch.log_collective("broadcast_object_list")
            return _host.unknown()
        return obj

    def all_reduce(self, data, *args, **kwargs):
        if _host.is_known(data) and type(data) in (dict, list, tuple):
            return _map_tensors(self.all_reduce, data)
        return _reduce_for_framework(data, self._several)

    reduce = all_reduce

    def reduce_boolean_decision(self, decision, all=True):
        return self.all_reduce(_torch.data(False)) if self._several else decision

    def all_gather(self, data, group=None, sync_grads=False):
        if not self._several:
            return data
        gathered = _gather_for_framework("all_gather", data)
        return _torch.gathered("", None, _torch.differentiable_copy(data)) if sync_grads else gathered


class SingleDeviceStrategy(Strategy):
    pass


class DDPStrategy(Strategy):
    def _wrap(self, module, framework, is_old=False):
        _torch.init_process_group(self._options.get("process_group_backend") or _host.unknown())
        options = {"find_unused_parameters": is_old, **self._options}
        return DistributedDataParallel(module, framework=framework, configured_at=self._made_at, **options)


DDPPlugin = DDPSpawnPlugin = DDPSpawnStrategy = DDPStrategy


class FSDPStrategy(Strategy):
    def _wrap(self, module, framework, is_old=False):
        options = self._options
        _torch.relocate(module, None, _host.unknown())
        return fsdp.FullyShardedDataParallel(module, None, options.get("sharding_strategy"), None, options.get("auto_wrap_policy"))


class DeepSpeedStrategy(Strategy):
    def _wrap(self, module, framework, is_old=False):
        _torch.keep_master_copy(module.parameters())
        return module

    def _true_dtype(self):
        return None if self._precision in ("None", "32", "32-true") else _host.unknown()

    def _is_mixed(self):
        """DeepSpeed casts the weights instead."""
        return False


def through(wrapper, function, *args, **kwargs):
    """Calls a method of a module as its wrapper would call its forward."""
    if _host.defines(wrapper, "_around"):
        return wrapper._around(function, *args, **kwargs)
    return function(*args, **kwargs)


def has_several(devices, accelerator):
    """Whether the argument names several devices, or None if that is not known."""
    if not _host.is_known(devices):
        return None
    if isinstance(devices, str) and "," in devices:
        devices = [part for part in devices.split(",") if part.strip()]
    if isinstance(devices, (list, tuple)):
        return None if _host.is_sample(devices) else len(devices) > 1
    if devices in ("auto", -1, "-1", None):
        return accelerator != "cpu" and torch.cuda._has_several()
    count = int(devices) if isinstance(devices, str) else devices
    return count > 1 if _host.is_known(count) else None


def named_strategy(name):
    if name.startswith("ddp") and "shard" not in name:
        return DDPStrategy(**{"find_unused_parameters": name.endswith("true")} if "unused" in name else {})
    if name.startswith("fsdp"):
        return FSDPStrategy()
    return DeepSpeedStrategy() if name.startswith("deepspeed") else None


def choose_strategy(strategy, accelerator, devices, num_nodes, precision):
    accelerator = accelerator if _host.is_known(_host.shipped(accelerator)) else "auto"
    several = True if has_several(_host.shipped(num_nodes), "cpu") else has_several(_host.shipped(devices), _host.shipped(accelerator))
    if not (_host.is_known(strategy) and isinstance(strategy, Strategy)):
        name = _host.shipped(strategy)
        if _host.is_known(name) and name in ("auto", None) and several is not None:
            strategy = DDPStrategy() if several else SingleDeviceStrategy()
        elif _host.is_known(name) and isinstance(name, Strategy):
            strategy = name
        else:
            strategy = (_host.is_known(name) and isinstance(name, str) and named_strategy(name)) or Strategy()
    if type(strategy) is Strategy:
        several = _host.launched()
    elif isinstance(strategy, SingleDeviceStrategy):
        several = False
    else:
        # Whoever names a parallel strategy and leaves the devices to the machine means to use several.
        several = several is not False or _host.shipped(devices) in ("auto", -1, "-1", None)
    _torch.doubt_autocast(precision)
    strategy._connect(several, accelerator, _host.shipped(precision))
    return strategy


def rank_zero_only(function, default=None):
    def on_first_rank(*args, **kwargs):
        if not (_torch.is_initialized() or _host.launched()) or _host.rank() == 0:
            return function(*args, **kwargs)
        return default

    return on_first_rank
