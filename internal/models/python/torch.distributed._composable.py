from torch.distributed.fsdp import FSDPModule, fully_shard

__exports_inner__ = True
