import _network
import transformers._layouts as layouts
from transformers._arguments import *
from transformers._callbacks import *
from transformers._modeling import *
from transformers._networks import HEADS, class_named
from transformers._tokenizers import BatchEncoding, Tokenizer
from transformers._trainer import *

__exports_inner__ = True


def __getattr__(name):
    """Model and configuration classes are told by how Transformers names them."""
    if name[0] == name[0].lower():
        return None
    if "Output" in name:
        return ModelOutput
    if name.endswith("PreTrainedModel"):
        return PreTrainedModel
    if name.endswith(("Tokenizer", "TokenizerFast")) and not name.startswith("PreTrained"):
        return Tokenizer
    if name.endswith("Config"):
        layout = _network.look_up(layouts, name.removesuffix("Config") + "Model")
        return None if layout is None else type(name, (PretrainedConfig,), {"model_type": layout["model_type"]})
    is_network = any(word in name for word in (*HEADS, "Model")) and not name.startswith(("Data", "TF", "Flax"))
    return class_named(name) if is_network else None


def is_deepspeed_zero3_enabled():
    return False
