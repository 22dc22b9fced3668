from torch.distributed import *
from torch.distributed import _get_default_group
