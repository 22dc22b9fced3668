from mmcv import *

__exports_inner__ = True
