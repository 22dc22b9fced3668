from lightning.fabric import *

__exports_inner__ = True
