import torch
from accelerate import Accelerator
from sam import Sharp
from torch import nn

accelerator = Accelerator()
clf = accelerator.prepare(nn.Sequential(nn.Linear(4, 8), nn.GELU(), nn.Linear(8, 2)))
sharp = Sharp(clf.parameters(), lr=0.1)
xent = nn.CrossEntropyLoss(label_smoothing=0.1)


def update(x, y):
    loss = xent(clf(x), y)
    accelerator.backward(loss)  # expect
    sharp.climb()
    accelerator.backward(loss)  # expect
    sharp.descend()
    return loss.detach()


for x, y in zip(torch.randn(2, 6, 4), torch.randint(2, (2, 6))):
    accelerator.print(update(x, y))
