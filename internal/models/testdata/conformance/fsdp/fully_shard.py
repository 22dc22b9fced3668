# processes: 2
import torch
import torch.distributed as dist
from _parts import batch, network, report
from conformance import log
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import FSDPModule, fully_shard

dist.init_process_group("gloo")
mesh = init_device_mesh("cpu", (2,))


def exercise(title, nested, **options):
    log(title)
    model = network()
    if nested:
        fully_shard(model[0], mesh=mesh, **options)
    report("shard", fully_shard(model, mesh=mesh, **options))
    optimizer = torch.optim.SGD(model.parameters())
    loss = model(batch()).sum()
    report("forward")
    report("backward", loss.backward())
    report("clip", torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0))
    report("step", optimizer.step())
    report("state_dict", model.state_dict())
    report("full_tensor", model[1].weight.full_tensor())
    report("to_local", model[1].weight.to_local())
    with torch.no_grad():
        report("evaluation", model(batch()))
        report("next evaluation", model(batch()))
    report("reshard", model.reshard())
    report("unshard", model.unshard())
    report("unshard again", model.unshard())
    model.set_requires_gradient_sync(False)
    loss = model(batch()).sum()
    report("forward when unsharded")
    report("backward without sync", loss.backward())
    return model


exercise("one group", False)
exercise("two groups", True)
exercise("resharding", False, reshard_after_forward=True)
sharded = exercise("not resharding", True, reshard_after_forward=False)
log(isinstance(sharded, FSDPModule), isinstance(sharded[1], FSDPModule), isinstance(sharded, torch.nn.Sequential))
