# processes: 2
# environments: current older
import torch
import torch.distributed as dist
from _parts import batch, network, report
from conformance import log
from torch.distributed.fsdp import FullyShardedDataParallel as FSDP
from torch.distributed.fsdp import ShardingStrategy, StateDictType

dist.init_process_group("gloo")


def exercise(title, **options):
    log(title)
    model = FSDP(network(), device_id=torch.device("cpu"), **options)
    report("wrap")
    optimizer = torch.optim.SGD(model.parameters(), momentum=0.5)
    loss = model(batch()).sum()
    report("forward")
    report("backward", loss.backward())
    report("clip", model.clip_grad_norm_(1.0))
    report("step", optimizer.step())
    with torch.no_grad():
        report("evaluation", model(batch()))
        report("next evaluation", model(batch()))
    model(batch()).sum().backward()
    report("training again")
    report("state_dict", model.state_dict())
    with FSDP.summon_full_params(model):
        report("summon")
    report("after summon")
    report("optim_state_dict", FSDP.optim_state_dict(model, optimizer))
    return model


exercise("no shards", sharding_strategy=ShardingStrategy.NO_SHARD)
exercise("synchronised", sync_module_states=False, use_orig_params=True)
sharded = exercise("full shards")
with FSDP.state_dict_type(sharded, StateDictType.LOCAL_STATE_DICT):
    report("local state_dict", sharded.state_dict())
report("full state_dict", sharded.state_dict())
