import torch
from sac import Agent

agent = Agent(3, 2)
replay = torch.randn(32, 3)
for t in range(6):
    if t >= 2:
        agent.improve(replay[torch.randint(32, (4,))])
