import torch


def bound(T, joint, marginal):
    return T(joint).mean(), torch.exp(T(marginal)).mean()


def learn(T, opt, batch, ema, rate=0.01):
    t, et = bound(T, *batch)
    ema = (1 - rate) * ema + rate * et  # expect
    loss = -(t - et / ema)  # expect
    opt.zero_grad()
    loss.backward()  # expect
    opt.step()
    return (t - et.log()).item(), ema
