import torch


def euler(f, y0, ts):
    y = y0.clone()
    path = [y0]
    for t0, t1 in zip(ts[:-1], ts[1:]):
        y += (t1 - t0) * f(t0, y)  # expect
        path.append(y.clone())
    return torch.stack(path)


def odeint(f, y0, ts, method=euler):
    return method(f, y0, ts)
