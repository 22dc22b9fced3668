# processes: 2
import deepspeed
import torch
from conformance import communicated, log
from torch import nn

deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False  # it would be compiled


class Logged(torch.optim.SGD):
    def step(self, closure=None):
        log("the optimizer steps")
        return super().step(closure)


def report(name, result=None):
    log(name, communicated())


def exercise(title, **config):
    log(title)
    model = nn.Linear(2, 2)
    config = {"train_micro_batch_size_per_gpu": 4, "zero_allow_untested_optimizer": True, **config}
    engine, _, _, _ = deepspeed.initialize(model=model, optimizer=Logged(model.parameters()), config=config)
    log("initialize", communicated(), engine.module is model, engine.global_rank, engine.world_size, engine.zero_optimization_stage())
    loss = engine(torch.ones(4, 2)).sum()
    report("forward")
    report("backward", engine.backward(loss))
    report("step", engine.step())
    with deepspeed.zero.GatheredParameters(list(model.parameters())):
        report("gathered")
    with torch.no_grad():
        report("evaluation", engine(torch.ones(4, 2)))
    report("save_checkpoint", engine.save_checkpoint(title))
    report("load_checkpoint", engine.load_checkpoint(title))
    report("save_16bit_model", engine.save_16bit_model(title))
    report("barrier", deepspeed.comm.barrier())


exercise("plain")
exercise("stage 1", zero_optimization={"stage": 1})
exercise("stage 2", zero_optimization={"stage": 2})
exercise("stage 3", zero_optimization={"stage": 3, "stage3_param_persistence_threshold": 0, "stage3_gather_16bit_weights_on_model_save": True})
