from lightning._cli import LightningCLI
from lightning._hooks import BackboneFinetuning, BaseFinetuning, Callback, LightningDataModule, LightningModule
from lightning._optimization import LightningOptimizer
from lightning._strategies import (
    DDPPlugin,
    DDPSpawnPlugin,
    DDPSpawnStrategy,
    DDPStrategy,
    DeepSpeedStrategy,
    FSDPStrategy,
    SingleDeviceStrategy,
    rank_zero_only,
)
from lightning._trainer import Trainer
from lightning.fabric import Fabric

__exports_inner__ = True
