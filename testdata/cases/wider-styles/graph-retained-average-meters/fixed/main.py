import torch
from meters import MetricLogger
from torch import nn

enc, dec = nn.Linear(4, 2), nn.Linear(2, 4)
opt = torch.optim.Adam([*enc.parameters(), *dec.parameters()])
logger = MetricLogger()
for x in torch.utils.data.DataLoader(torch.randn(40, 4), 4):
    z = enc(x)
    rec, sparse = (dec(z) - x).square().mean(), z.abs().mean()
    opt.zero_grad()
    (rec + 0.1 * sparse).backward()
    opt.step()
    logger.update(len(x), rec=rec.item(), sparse=sparse.item())
assert not any(getattr(m.sum, "requires_grad", False) for m in logger.meters.values()), "the meters hold graphs"
