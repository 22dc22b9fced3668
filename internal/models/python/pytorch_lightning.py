from lightning import *

__exports_inner__ = True
