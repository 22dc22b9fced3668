import torch
from amp_utils import NativeScaler
from torch import nn

torch.manual_seed(0)
model = nn.Linear(3, 1)
start = model.bias.item()
optimizer = torch.optim.SGD(model.parameters(), 0.1)
loss_scaler = NativeScaler("cpu")
for _ in range(5):
    optimizer.zero_grad()
    loss = (model(torch.randn(8, 3)) - 5).square().mean()
    loss_scaler(loss, optimizer, model.parameters(), clip=1.0)
assert model.bias.item() - start > 0.05, "the weights barely moved"
