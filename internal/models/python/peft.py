import _host
import _torch
import transformers
from torch import nn

__exports_inner__ = True


class PeftModel(nn.Module):
    """Freezes the model, and trains an adapter inside its blocks. It is no PreTrainedModel."""

    def __init__(self, model, peft_config=None, *args, trains=True, **kwargs):
        super().__init__()
        self.base_model = model.requires_grad_(False)
        adapter = _torch.parameter(None, trains, summary=True)
        self._adapter = adapter
        for module in _torch.modules(model):
            if _host.is_known(module) and isinstance(module, transformers.Pretrained):
                module._adapter = adapter
                module._inputs_require_grad = module._inputs_require_grad or module.gradient_checkpointing
                self._adapter = None

    @classmethod
    def from_pretrained(cls, model, model_id=None, adapter_name=None, is_trainable=False, **kwargs):
        return cls(model, trains=is_trainable)

    def __getattr__(self, name):
        return getattr(self.base_model, name)

    def get_base_model(self):
        return self.base_model

    merge_and_unload = get_base_model

    def forward(self, *args, **kwargs):
        output = self.base_model(*args, **kwargs)
        return output if self._adapter is None else _torch.summarize(self._adapter, output, ())


PeftModelForCausalLM = get_peft_model = PeftModel


def prepare_model_for_kbit_training(
    model, use_gradient_checkpointing=True, gradient_checkpointing_kwargs=None, **kwargs
):
    model.requires_grad_(False)
    if use_gradient_checkpointing:
        model.enable_input_require_grads()
        model.gradient_checkpointing_enable(gradient_checkpointing_kwargs)
    return model


def prepare_model_for_int8_training(model, *args, use_gradient_checkpointing=True, **kwargs):
    """It left PEFT before Transformers' checkpoints stopped being reentrant."""
    return prepare_model_for_kbit_training(model, use_gradient_checkpointing, {"use_reentrant": True})
