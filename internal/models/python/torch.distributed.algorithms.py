from torch.distributed import _Join as Join

__exports_inner__ = True
