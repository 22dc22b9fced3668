import torch


def cached_step(encoder, chunks, loss_fn):
    with torch.no_grad():
        reps = [encoder(c) for c in chunks]
    joined = torch.cat(reps).requires_grad_()
    loss = loss_fn(joined)
    loss.backward()
    for chunk, g in zip(chunks, joined.grad.split([len(c) for c in chunks])):
        encoder(chunk).backward(g)
    return loss.detach()
