import torch
from rec import GraphCF
from torch.utils.data import DataLoader, TensorDataset


def fit(model, triples, epochs):
    opt = torch.optim.Adam(model.parameters())
    for _ in range(epochs):
        model.train()
        for batch in DataLoader(triples, batch_size=4, shuffle=True):
            loss = model.bpr(*batch)
            opt.zero_grad()
            loss.backward()
            opt.step()


fit(GraphCF(torch.rand(7, 7) / 7), TensorDataset(*torch.randint(7, (3, 12))), epochs=2)
