import random

import torch


class Pool:
    def __init__(self, size):
        self.size, self.items = size, []

    def query(self, images):
        chosen = []
        for image in images.data:
            if len(self.items) < self.size:
                self.items.append(image)
            elif random.random() > 0.5:
                k = random.randrange(self.size)
                image, self.items[k] = self.items[k], image
            chosen.append(image)
        return torch.stack(chosen)
