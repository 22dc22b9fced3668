# environments: current older
import torch
import transformers
from _tiny import IDS, config, language_model
from conformance import log
from transformers import AutoModelForCausalLM, BertConfig, BertModel, CLIPTextConfig, CLIPTextModel

model = AutoModelForCausalLM.from_config(config())
log("built", type(model).__name__, type(model.model).__name__, model.training)
model.requires_grad_(False)
log("frozen", model(IDS).logits.requires_grad)
model.enable_input_require_grads()
embedded = model.model.embed_tokens(IDS)
log("hooked", embedded.requires_grad, embedded.is_leaf, model.get_input_embeddings()(IDS).requires_grad, model(IDS).logits.requires_grad)
model.disable_input_require_grads()
log("unhooked", model(IDS).logits.requires_grad)
model.gradient_checkpointing_enable({"use_reentrant": False})
log("checkpointed", model.is_gradient_checkpointing, model.get_input_embeddings()(IDS).requires_grad)

generated = language_model().generate(IDS, max_new_tokens=1, output_logits=True, return_dict_in_generate=True)
log("generated", generated.logits[0].requires_grad)

small = {"vocab_size": 16, "hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
bert = BertModel(BertConfig(**small))
bert(IDS)[0].sum().backward()
log("pooler", all(p.grad is None for p in bert.pooler.parameters()), all(p.grad is None for p in bert.encoder.parameters()))
clip = CLIPTextModel(CLIPTextConfig(**small))
clip(IDS, output_hidden_states=True).hidden_states[-2].sum().backward()
log("penultimate", any(p.grad is None for p in clip.parameters()), clip.get_input_embeddings().weight.grad is None)

original = transformers.LlamaModel.forward


def patched(self, *args, **kwargs):
    log("patched", self.training)
    return original(self, *args, **kwargs)


transformers.models.llama.modeling_llama.LlamaModel.forward = patched
language_model().eval()(IDS)
