import _host
import _torch
import torch
from _known import surely
from torch.distributed.fsdp import FORWARD, STATE

__exports_inner__ = True


def read_config(config):
    if _host.is_known(config) and not isinstance(config, dict):
        return _host.unknown() if config is None else _host.load(str(_host.shipped(config)), dict)
    return config


def setting(config, path, default):
    """The shipped value of a dotted key, or an unknown."""
    for key in path.split("."):
        if not _host.is_known(config) or not isinstance(config, dict):
            return _host.unknown()
        if _host.shipped(key not in config) is True:
            return default
        config = _host.shipped(config[key])
    return _host.unknown() if _host.is_known(config) and config == "auto" else config


class DeepSpeedEngine(torch.nn.Module):
    """It reduces gradients on its own, without DDP's reducer, and clears them in step."""

    def __init__(self, module, optimizer, config):
        super().__init__()
        self.device = torch.device("cuda" if _host.has_gpu() else "cpu")
        self.module, self._config = module.to(self.device), config
        self.global_rank = self.local_rank = _host.rank()
        self.world_size = _host.world_size()
        self._stage = setting(config, "zero_optimization.stage", 0)
        window = setting(config, "gradient_accumulation_steps", 1)
        self._window, self._micro_steps, self._boundary = window if _host.is_known(window) else 1, _host.counter(), None
        halves = setting(config, "fp16.enabled", False), setting(config, "bf16.enabled", False)
        if surely(halves[0], True):
            module.half()
        elif surely(halves[1], True):
            module.bfloat16()
        elif not surely(halves[0], False) or not surely(halves[1], False):
            _torch.relocate(module, None, _host.unknown())
        self._input_dtype = None if surely(setting(config, "fp16.auto_cast", False), False) else _host.unknown()
        is_given = _host.is_known(optimizer) and isinstance(optimizer, torch.optim.Optimizer)
        self.optimizer = optimizer if is_given else torch.optim.AdamW(module.parameters(), fused=True)
        self._is_plain = surely(self._stage, 0) and surely(halves[0], False) and surely(halves[1], False)
        if not self._is_plain:
            _torch.keep_master_copy(module.parameters())
        self._shards = _torch.shard(module.parameters(), "zero") if surely(self._stage, 3) else ()
        _torch.log_collective("the construction of a DeepSpeed engine")

    def __getattr__(self, name):
        return getattr(self.module, name)

    def zero_optimization_stage(self):
        return self._stage

    def forward(self, *args, **kwargs):
        _torch.unshard(self._shards, FORWARD)
        args, kwargs = _torch.relocate((args, kwargs), None, self._input_dtype)
        return self.module(*args, **kwargs)

    def set_gradient_accumulation_boundary(self, is_boundary):
        self._boundary = is_boundary

    def is_gradient_accumulation_boundary(self):
        return (self._micro_steps + 1) % self._window == 0 if self._boundary is None else self._boundary

    def backward(self, loss, retain_graph=False, **kwargs):
        loss.backward(retain_graph=retain_graph)
        if not self._shards and (surely(self._stage, 2) or self.is_gradient_accumulation_boundary()):
            _torch.log_collective("the backward of a DeepSpeed engine")
        return loss

    def step(self, *args, **kwargs):
        ends_window = self.is_gradient_accumulation_boundary()
        if ends_window:
            _torch.log_collective("the step of a DeepSpeed engine")
        # Any other engine may have moved the gradients into buffers of its own, where nothing is lost to a zero_grad.
        if ends_window or not self._is_plain:
            self.optimizer.step()
            self.module.zero_grad()
        self._micro_steps += 1

    def save_checkpoint(self, *args, **kwargs):
        _torch.log_collective("the saving of a DeepSpeed checkpoint")
        return True

    def load_checkpoint(self, *args, **kwargs):
        return _host.unknown(), _host.unknown()

    def _zero3_consolidated_16bit_state_dict(self, *args, **kwargs):
        if self._shards:
            _torch.log_collective(STATE)
        return _host.unknown()

    def save_16bit_model(self, *args, **kwargs):
        if surely(setting(self._config, "zero_optimization.stage3_gather_16bit_weights_on_model_save", False), True):
            self._zero3_consolidated_16bit_state_dict()
        return _host.unknown()


class GatheredParameters:
    def __init__(self, params, modifier_rank=None, fwd_module=None, enabled=True):
        self.parameters = params if enabled else ()

    def __enter__(self):
        _torch.unshard(self.parameters, "the gathering of ZeRO's parameters")

    def __exit__(self, *exception):
        _torch.reshard(self.parameters)


def init_distributed(dist_backend="nccl", *args, **kwargs):
    _torch.init_process_group(dist_backend)


def initialize(args=None, model=None, optimizer=None, *rest, config=None, config_params=None, **kwargs):
    if not _torch.is_initialized():
        init_distributed()
    if _host.is_known(config) and config is None:
        config = config_params
    if _host.is_known(config) and config is None:
        config = getattr(args, "deepspeed_config", None)
    engine = DeepSpeedEngine(model, optimizer, read_config(config))
    return engine, engine.optimizer, _host.unknown(), _host.unknown()


def add_config_arguments(parser):
    parser.add_argument("--deepspeed", action="store_true")
    parser.add_argument("--deepspeed_config")
    return parser
