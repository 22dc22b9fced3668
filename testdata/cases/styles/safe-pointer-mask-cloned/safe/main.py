import torch
from torch import nn
from tsp import Tour

key, query = nn.Linear(2, 4), nn.Linear(2, 4)
opt = torch.optim.Adam([*key.parameters(), *query.parameters()])
for _ in range(2):
    tour = Tour(torch.rand(3, 4, 2))
    keys, ll = key(tour.coords), 0
    while not tour.done():
        u = torch.bmm(keys, query(tour.here).unsqueeze(2)).squeeze(2)
        logp = u.masked_fill(tour.seen, -1e9).log_softmax(1)
        city = logp.exp().multinomial(1)
        ll += logp.gather(1, city).squeeze(1)
        tour.visit(city.squeeze(1))
    opt.zero_grad()
    ((tour.length - tour.length.mean()) * ll).mean().backward()
    opt.step()
