import torch
import torch.distributed as dist
from torch import nn


class Policy(nn.Module):
    def __init__(self):
        super().__init__()
        self.logits = nn.Linear(3, 2)

    @torch.no_grad()
    def act(self, obs):
        return self.logits(obs).softmax(-1).multinomial(1)

    def standardise(self, returns):
        return (returns - returns.mean()) / (returns.std() + 1e-6)

    def forward(self, obs, action):
        return self.logits(obs).log_softmax(-1).gather(1, action)


dist.init_process_group("gloo")
policy = Policy()
learner = nn.parallel.DistributedDataParallel(policy)
opt = torch.optim.SGD(policy.parameters(), 0.1)
torch.manual_seed(dist.get_rank())
for _ in range(3):
    obs = torch.randn(5, 3)
    action = policy.act(obs)
    opt.zero_grad()
    (-learner(obs, action) * learner.module.standardise(torch.randn(5, 1))).mean().backward()
    opt.step()

both = [torch.empty(2), torch.empty(2)]
dist.all_gather(both, policy.logits.bias.detach())
assert torch.allclose(*both), "replicas differ"
