# processes: 1 2
# environments: current older
import trl
from _data import rows, tokenizer
from _tiny import QUIET, config, language_model
from conformance import log
from peft import LoraConfig
from transformers import LlamaForSequenceClassification


def watched(base):
    class Watched(base):
        def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
            loss = super().compute_loss(model, inputs, return_outputs, num_items_in_batch=num_items_in_batch)
            log("compute_loss", hasattr(model, "no_sync"), model.training, loss.requires_grad, self.model.is_gradient_checkpointing)
            return loss

    return Watched


def reward(completions, **kwargs):
    log("reward")
    return [float(index) for index, _ in enumerate(completions)]


log("defaults", trl.SFTConfig(bf16=False, **QUIET).gradient_checkpointing)
options = {"max_steps": 2, "per_device_train_batch_size": 2, "bf16": False, **QUIET}
options["gradient_checkpointing_kwargs"] = {"use_reentrant": False}
pairs = rows(prompt="t2 ", chosen="t3 t4", rejected="t5 t6")

log("SFT")
lora = LoraConfig(target_modules=["q_proj"], task_type="CAUSAL_LM")
trainer = watched(trl.SFTTrainer)(language_model(), trl.SFTConfig(**options), train_dataset=rows(text="t2 t3"), processing_class=tokenizer(), peft_config=lora)
log("embedding trains", trainer.model.get_input_embeddings().weight.requires_grad)
trainer.train()

log("DPO")
watched(trl.DPOTrainer)(language_model(), language_model(), trl.DPOConfig(**options), train_dataset=pairs, processing_class=tokenizer()).train()

log("reward model")
scorer = config()
scorer.num_labels = 1
watched(trl.RewardTrainer)(LlamaForSequenceClassification(scorer), trl.RewardConfig(**options), train_dataset=pairs, processing_class=tokenizer()).train()

log("GRPO")
arguments = trl.GRPOConfig(num_generations=2, max_completion_length=2, **options)
watched(trl.GRPOTrainer)(language_model(), reward, arguments, rows(prompt="t2 t3"), processing_class=tokenizer()).train()
