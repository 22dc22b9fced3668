import lm
import torch


def run_epoch(model, opt):
    for prev, nxt in torch.randint(7, (2, 2, 5)):
        h = model.init_hidden(len(prev))  # expect
        opt.zero_grad()
        torch.nn.functional.cross_entropy(model(prev, h), nxt).backward()
        opt.step()


model = lm.build()
run_epoch(model, torch.optim.SGD(model.parameters(), 0.1))
