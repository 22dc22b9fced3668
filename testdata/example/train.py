import torch
from torch.nn import functional as F

from model import Storyteller


def main():
    story = torch.randint(100, (8, 33))
    model = Storyteller(vocabulary=100, width=16)
    optimizer = torch.optim.AdamW(model.parameters())
    for chunk in story:
        loss = F.cross_entropy(model(chunk[:-1]), chunk[1:])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


if __name__ == "__main__":
    main()
