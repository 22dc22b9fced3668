# environments: older
import trl
from _data import rows, tokenizer
from _tiny import QUIET, language_model
from conformance import log


class Hooked(trl.DPOTrainer):
    def get_batch_loss_metrics(self, model, batch, train_eval="train"):
        log("get_batch_loss_metrics", train_eval)
        return super().get_batch_loss_metrics(model, batch, train_eval)

    def concatenated_forward(self, model, batch, is_ref_model=False):
        output = super().concatenated_forward(model, batch, is_ref_model=is_ref_model)
        if not is_ref_model:
            log("concatenated_forward", output["chosen_logps"].requires_grad)
        return output

    def dpo_loss(self, chosen_logps, rejected_logps, ref_chosen_logps, ref_rejected_logps, *args):
        log("dpo_loss", chosen_logps.requires_grad, ref_chosen_logps.requires_grad)
        return super().dpo_loss(chosen_logps, rejected_logps, ref_chosen_logps, ref_rejected_logps, *args)


arguments = trl.DPOConfig(max_steps=2, bf16=False, **QUIET)
pairs = rows(prompt="t2 ", chosen="t3 t4", rejected="t5 t6")
Hooked(language_model(), language_model(), arguments, train_dataset=pairs, processing_class=tokenizer()).train()
