import numpy as np


class Prioritised:
    def __init__(self, size):
        self.priority = np.ones(size)

    def sample(self, n):
        return np.random.choice(len(self.priority), n, p=self.priority / self.priority.sum())

    def reprioritise(self, idx, errors):
        self.priority[idx] = errors.abs().cpu().numpy() + 1e-3  # expect
