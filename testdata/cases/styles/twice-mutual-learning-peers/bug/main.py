import torch
import torch.nn as nn
import torch.nn.functional as F


def make_peer():
    return nn.Sequential(nn.Linear(5, 8), nn.ReLU(), nn.Linear(8, 3))


def mimic(mine, theirs):
    return F.kl_div(F.log_softmax(mine, 1), F.softmax(theirs, 1), reduction="batchmean")  # expect


class Cohort(object):
    def __init__(self, size):
        self.size = size
        self.peers, self.opts = [], []
        for _ in range(size):
            peer = make_peer()
            self.peers.append(peer)
            self.opts.append(torch.optim.SGD(peer.parameters(), lr=0.1, momentum=0.9, nesterov=True))

    def lesson(self, images, labels):
        outputs = [peer(images) for peer in self.peers]
        for o in self.opts:
            o.zero_grad()
        for i in range(self.size):
            loss = F.cross_entropy(outputs[i], labels)
            for j in range(self.size):
                if i != j:
                    loss = loss + mimic(outputs[i], outputs[j]) / (self.size - 1)  # expect
            loss.backward()  # expect
        for o in self.opts:
            o.step()


cohort = Cohort(2)
for _ in range(2):
    cohort.lesson(torch.randn(4, 5), torch.randint(3, (4,)))
