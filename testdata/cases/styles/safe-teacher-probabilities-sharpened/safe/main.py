import torch
import torch.nn.functional as F
from torch import nn
from transformers import Trainer, TrainingArguments


def freeze(module):
    for p in module.parameters():
        p.requires_grad = False
    return module.eval()


class Student(nn.Module):
    def __init__(self):
        super().__init__()
        self.lin = nn.Linear(5, 4)

    def forward(self, x):
        return {"logits": self.lin(x)}


class Distiller(Trainer):
    def __init__(self, *args, teacher, **kwargs):
        super().__init__(*args, **kwargs)
        self.teacher = freeze(teacher)

    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        p = self.teacher(inputs["x"]).softmax(-1)
        p[p < 0.05] = 0
        p.pow_(2)
        p /= p.sum(-1, keepdim=True)
        out = model(**inputs)
        loss = F.cross_entropy(out["logits"], p)
        return (loss, out) if return_outputs else loss


args = TrainingArguments("kd", max_steps=2, use_cpu=True, report_to=[], save_strategy="no")
Distiller(Student(), args, train_dataset=[{"x": torch.randn(5)} for _ in range(16)], teacher=nn.Linear(5, 4)).train()
