import copy

import torch
from torch import nn


class Server:
    def __init__(self):
        self.model = nn.Linear(2, 1)
        self.starts = []

    def get_weights(self):
        return copy.deepcopy(self.model.state_dict())

    def local_update(self, weights, x, y):
        self.model.load_state_dict(weights)
        self.starts.append(self.model.bias.item())
        sgd = torch.optim.SGD(self.model.parameters(), 0.1)
        sgd.zero_grad()
        (self.model(x) - y).square().mean().backward()
        sgd.step()
        return copy.deepcopy(self.model.state_dict())

    def round(self, clients):
        shared = self.get_weights()
        results = [self.local_update(shared, x, y) for x, y in clients]
        self.model.load_state_dict({k: sum(r[k] for r in results) / len(results) for k in shared})


server = Server()
server.round([(torch.randn(4, 2), torch.full((4, 1), 5.0)) for _ in range(3)])
assert len(set(server.starts)) == 1, "clients started from different weights"
