import _host
from transformers._arguments import *
from transformers._modeling import *
from transformers._trainer import *

__exports_inner__ = True

HEADS = ("For", "LMHead", "DoubleHeads", "Model")


def __getattr__(name):
    """Model and configuration classes are told by how Transformers names them."""
    if name[0] == name[0].lower():
        return None
    if "Output" in name:
        return ModelOutput
    if name.endswith("PreTrainedModel"):
        return PreTrainedModel
    if name.endswith("Config"):
        family = name.removesuffix("Config").lower()
        return type(name, (PretrainedConfig,), {"model_type": family}) if family in FAMILIES else None
    for head in HEADS:
        if head in name and not name.startswith(("Data", "TF", "Flax")):
            return type(name, (Pretrained,), {"_family": name.split(head)[0].removesuffix("Model").lower()})
    return None


def is_deepspeed_zero3_enabled():
    return False
