import torch
from losses import SupCon
from torch import nn
from torch.utils.data import DataLoader, Dataset


class TwoCrops(Dataset):
    def __len__(self):
        return 12

    def __getitem__(self, i):
        x = torch.randn(6)
        return [x + 0.1 * torch.randn(6) for _ in range(2)], i % 3


def one_epoch(loader, enc, criterion, optim):
    enc.train()
    for views, labels in loader:
        feats = enc(torch.cat(views))
        loss = criterion(feats, labels.repeat(2))
        optim.zero_grad()
        loss.backward()
        optim.step()
    return loss.item()


encoder = nn.Sequential(nn.Linear(6, 8), nn.ReLU(inplace=True), nn.Linear(8, 4))
optimizer = torch.optim.SGD(encoder.parameters(), 0.05, momentum=0.9)
for ep in range(1, 3):
    print(ep, one_epoch(DataLoader(TwoCrops(), 4, shuffle=True), encoder, SupCon(), optimizer))
