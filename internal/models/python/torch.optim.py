import collections

import _host
import _torch
import torch


def watch(optimizer, own_step):
    def step(*args, **kwargs):
        began = _torch.clock()
        result = own_step(*args, **kwargs)
        _torch.own_step(optimizer, optimizer._parameters(), began)
        return result

    return step


class Optimizer:
    def __init__(self, params, defaults):
        self._built_at = _torch.here()
        self.defaults = defaults
        self.state = collections.defaultdict(dict)
        self.param_groups = []
        params = list(params)
        for group in params:
            if _host.is_known(group) and isinstance(group, dict):
                self.add_param_group(group)
        if not self.param_groups:
            self.add_param_group({"params": params})
        if not isinstance(self, Builtin) and hasattr(self, "step"):
            self.step = watch(self, self.step)

    def add_param_group(self, param_group):
        params = param_group["params"]
        params = [params] if _torch.is_parameter(params) else list(params)
        _torch.optimize(params, self)
        self.param_groups.append({**self.defaults, **param_group, "params": params})

    def _parameters(self):
        return [group["params"] for group in self.param_groups]

    def zero_grad(self, set_to_none=None):
        _torch.zero_grad(self._parameters(), set_to_none, self)

    def register_step_post_hook(self, hook):
        _torch.call_later(hook)
        _torch.unfollowed("zero_grad")

    register_step_pre_hook = register_step_post_hook

    def state_dict(self):
        return _host.unknown()

    def load_state_dict(self, state_dict):
        pass


class Builtin(Optimizer):
    def __init__(self, params, *args, fused=None, **options):
        super().__init__(params, {"lr": _host.unknown(), "fused": fused, **options})

    def step(self, closure=None):
        loss = None
        if closure is not None:
            with torch.enable_grad():
                loss = closure()
        _torch.step(self, self._parameters(), any(group.get("fused") for group in self.param_groups))
        return loss


SGD = ASGD = Adadelta = Adafactor = Adagrad = Adam = AdamW = Adamax = Builtin
Muon = NAdam = RAdam = RMSprop = Rprop = SparseAdam = Builtin


class Foreign(Builtin):
    """What a class of a library without a model makes of a list of parameters. It may write to them unnoticed by autograd."""

    def __init__(self, params):
        super().__init__(params, fused=True)

    def step(self, closure=None, *args, **kwargs):
        if closure is None or (_host.is_known(closure) and callable(closure)):
            return super().step(closure)
        return self.__getattr__("step")

    def __getattr__(self, name):
        """Any other method may step and clear, but for the modes of a schedule-free optimizer."""
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in ("train", "eval"):
            _torch.unfollowed("step")
            _torch.unfollowed("zero_grad")
        return _host.unknown()


class LBFGS(Builtin):
    def step(self, closure):
        for _ in range(2):
            loss = super().step(closure)
        return loss
