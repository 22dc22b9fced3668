import torch
from _tiny import IDS, config, language_model
from conformance import log
from peft import LoraConfig, PeftModel, PromptTuningConfig, get_peft_model
from torch import nn
from transformers import LlamaForSequenceClassification, PreTrainedModel


def show(title, model):
    log(title, model(input_ids=IDS).logits.requires_grad, model.get_input_embeddings()(IDS).requires_grad)


model = get_peft_model(language_model(), LoraConfig(target_modules=["q_proj"]))
log("wrapper", isinstance(model, PreTrainedModel), type(model.base_model.model).__name__, type(model.get_base_model()).__name__)
show("adapted", model)
with model.disable_adapter():
    show("disabled", model)
show("enabled", model)
model.save_pretrained("adapter")
show("merged", model.merge_and_unload())

loaded = PeftModel.from_pretrained(language_model(), "adapter")
show("loaded", loaded)
with loaded.disable_adapter():
    pass
show("switched", loaded)
show("trainable", PeftModel.from_pretrained(language_model(), "adapter", is_trainable=True))

saved = get_peft_model(language_model(), LoraConfig(target_modules=["q_proj"], modules_to_save=["embed_tokens"]))
show("modules_to_save", saved)
with saved.disable_adapter():
    show("its original", saved)
show("embedding as a target", get_peft_model(language_model(), LoraConfig(target_modules=["embed_tokens"])))
show("prompt", get_peft_model(language_model(), PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)))

classifier = get_peft_model(LlamaForSequenceClassification(config()), LoraConfig(target_modules=["q_proj"], task_type="SEQ_CLS"))
log("head", classifier.score(torch.ones(8)).requires_grad)

checkpointed = language_model()
checkpointed.gradient_checkpointing_enable()
checkpointed.disable_input_require_grads()
show("checkpointed", get_peft_model(checkpointed, LoraConfig(target_modules=["q_proj"])))

added = language_model()
added.add_adapter(LoraConfig(target_modules=["q_proj"]))
show("add_adapter", added)


class Own(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(2, 2), nn.Linear(2, 2)

    def forward(self, x):
        hidden = self.first(x)
        log("first", hidden.requires_grad)
        return self.second(hidden)


for target in ("first", "second"):
    log(target, get_peft_model(Own(), LoraConfig(target_modules=[target]))(torch.ones(2)).requires_grad)
