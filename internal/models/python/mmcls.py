from mmseg import *

__exports_inner__ = True
