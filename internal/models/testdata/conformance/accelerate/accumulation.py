# processes: 1 2
import torch
from _parts import Logged, Net, report
from accelerate import Accelerator
from conformance import communicated, log
from torch.utils.data import DataLoader

accelerator, net = Accelerator(gradient_accumulation_steps=2), Net(2, 2)
model, optimizer, loader = accelerator.prepare(net, Logged(net.parameters()), DataLoader(torch.ones(16, 2), batch_size=2))
for batch in loader:
    with accelerator.accumulate(model):
        loss = model(batch).sum()
        communicated()
        report("backward", accelerator.backward(loss))
        log("sync_gradients", accelerator.sync_gradients)
        optimizer.step()
        optimizer.zero_grad()
