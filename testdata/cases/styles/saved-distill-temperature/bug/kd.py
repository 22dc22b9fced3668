from dataclasses import dataclass

import torch
import torch.nn.functional as F


@dataclass
class Recipe:
    T: float = 2.0
    alpha: float = 0.5


def soft_term(s, t, T):
    s /= T  # expect
    return F.binary_cross_entropy_with_logits(s, torch.sigmoid(t / T)) * T * T


def objective(s, t, y, r: Recipe):
    hard = F.binary_cross_entropy_with_logits(s, y)  # expect
    return (1 - r.alpha) * hard + r.alpha * soft_term(s, t, r.T)  # expect
