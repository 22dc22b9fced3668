# processes: 2
import os

import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from _parts import batch, network, report
from conformance import communicated, log
from torch.distributed.checkpoint import state_dict as states
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import FullyShardedDataParallel, fully_shard

report("save without a group", dcp.save(network().state_dict(), checkpoint_id="alone" + os.environ["RANK"]))
dist.init_process_group("gloo")
full = states.StateDictOptions(full_state_dict=True)
shared = states.StateDictOptions(full_state_dict=True, broadcast_from_rank0=True)


def exercise(title, model):
    optimizer = torch.optim.SGD(model.parameters(), momentum=0.5)
    model(batch()).sum().backward()
    optimizer.step()
    communicated()
    log(title)
    state = states.get_model_state_dict(model)
    report("model")
    whole = states.get_model_state_dict(model, options=full)
    report("full model")
    report("full optimizer", states.get_optimizer_state_dict(model, optimizer, options=full))
    report("both in full", states.get_state_dict(model, optimizer, options=full))
    report("save", dcp.save(state, checkpoint_id=title))
    report("load", dcp.load(state, checkpoint_id=title))
    report("set from rank 0", states.set_model_state_dict(model, whole, options=shared))


exercise("plain", network())
exercise("sharded", fully_shard(network(), mesh=init_device_mesh("cpu", (2,))))
exercise("wrapped", FullyShardedDataParallel(network(), device_id=torch.device("cpu")))
if dist.get_rank() == 0:
    report("save alone", dcp.save(network().state_dict(), checkpoint_id="alone", no_dist=True))
