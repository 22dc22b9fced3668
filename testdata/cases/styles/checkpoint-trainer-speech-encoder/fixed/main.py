from dataclasses import dataclass

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint
from transformers import Trainer, TrainingArguments


@dataclass
class ModelArguments:
    n_layers: int = 2
    recompute: bool = True


class KeywordSpotter(nn.Module):
    def __init__(self, margs):
        super().__init__()
        self.margs = margs
        self.frontend = nn.Linear(5, 4)
        self.layers = nn.ModuleList(
            [nn.TransformerEncoderLayer(4, 2, 8, batch_first=True) for _ in range(margs.n_layers)]
        )
        self.classifier = nn.Linear(4, 3)

    def forward(self, fbank, labels):
        h = self.frontend(fbank)
        for layer in self.layers:
            h = checkpoint(layer, h, use_reentrant=True) if self.margs.recompute else layer(h)
        logits = self.classifier(h.mean(1))
        return nn.functional.cross_entropy(logits, labels), logits


utterances = [{"fbank": torch.randn(3, 5), "labels": i % 3} for i in range(16)]
targs = TrainingArguments(
    output_dir="kws",
    max_steps=2,
    per_device_train_batch_size=2,
    use_cpu=True,
    report_to=[],
    save_strategy="no",
    ddp_find_unused_parameters=False,
)
Trainer(KeywordSpotter(ModelArguments()), targs, train_dataset=utterances).train()
