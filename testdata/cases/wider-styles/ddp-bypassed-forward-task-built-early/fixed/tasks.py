import torch.nn.functional as F


class Classification:
    def __init__(self, network):
        self.network = network

    def loss(self, x, y):
        return F.cross_entropy(self.network(x), y)
