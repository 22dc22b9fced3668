# processes: 2
# environments: current older
import torch
import torch.distributed as dist
import torch.distributed.nn.functional as differentiable
from conformance import communicated, log
from torch.distributed import _functional_collectives as functional
from torch.distributed.device_mesh import init_device_mesh

dist.init_process_group("gloo")
rank, x = dist.get_rank(), torch.ones(2)


def report(name, result=None):
    log(name, communicated())


report("all_reduce", dist.all_reduce(x))
report("reduce", dist.reduce(x, 0))
report("broadcast", dist.broadcast(x, 0))
report("all_gather", dist.all_gather([x.clone(), x.clone()], x))
report("gather", dist.gather(x, [x.clone(), x.clone()] if rank == 0 else None))
report("scatter", dist.scatter(x, [x.clone(), x.clone()] if rank == 0 else None))
report("all_to_all_single", dist.all_to_all_single(x.clone(), x))
report("all_gather_object", dist.all_gather_object([None, None], 1))
report("gather_object", dist.gather_object(1, [None, None] if rank == 0 else None))
report("broadcast_object_list", dist.broadcast_object_list([1]))
report("scatter_object_list", dist.scatter_object_list([None], [1, 2]))
report("barrier of the world", dist.barrier(group=dist.group.WORLD))
report("barrier of the default group", dist.barrier(group=dist.distributed_c10d._get_default_group()))
report("functional all_reduce", functional.all_reduce(x, "sum", dist.group.WORLD).sum())

leaf = torch.ones(2, requires_grad=True)
log("differentiable all_reduce", differentiable.all_reduce(leaf).requires_grad, communicated())
log("differentiable broadcast", differentiable.broadcast(leaf, 0).requires_grad, communicated())
log("differentiable all_gather", differentiable.all_gather(leaf)[0].requires_grad, communicated())
log("differentiable all_to_all_single", differentiable.all_to_all_single(x.clone(), leaf).requires_grad, communicated())

everyone = dist.new_group()
communicated()
report("barrier of a group of all", dist.barrier(group=everyone))
mesh = init_device_mesh("cpu", (dist.get_world_size(),), mesh_dim_names=("dp",))
communicated()
log("mesh", mesh.get_rank(), mesh.get_local_rank(), mesh.size(), mesh["dp"].size(), communicated())
report("all_reduce over a mesh", dist.all_reduce(x, group=mesh.get_group()))
report("all_reduce over a named mesh", dist.all_reduce(x, group=mesh["dp"].get_group()))
