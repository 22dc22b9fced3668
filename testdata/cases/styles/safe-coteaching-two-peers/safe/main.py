import torch
import torch.nn.functional as F
from torch import nn


def exchange(y1, y2, t, forget):
    l1, l2 = F.cross_entropy(y1, t, reduction="none"), F.cross_entropy(y2, t, reduction="none")
    keep = int((1 - forget) * len(t))
    easy1, easy2 = torch.argsort(l1)[:keep], l2.topk(keep, largest=False).indices
    return l1[easy2].mean(), l2[easy1].mean()


def build():
    cnn = nn.Sequential(nn.Conv1d(1, 2, 3), nn.ReLU(), nn.Flatten(), nn.Linear(6, 3))
    return cnn, torch.optim.Adam(cnn.parameters())


def train(loader, model1, optimizer1, model2, optimizer2):
    for images, labels in loader:
        loss_1, loss_2 = exchange(model1(images), model2(images), labels, forget=0.25)
        optimizer1.zero_grad()
        loss_1.backward()
        optimizer1.step()
        optimizer2.zero_grad()
        loss_2.backward()
        optimizer2.step()


noisy = torch.utils.data.TensorDataset(torch.randn(16, 1, 5), torch.randint(3, (16,)))
train(torch.utils.data.DataLoader(noisy, batch_size=8), *build(), *build())
