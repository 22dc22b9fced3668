import torch
import torch.distributed as dist
from torch import nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters


def gossip(params):
    params = list(params)
    flat = parameters_to_vector(params).detach()
    everyone = [torch.empty_like(flat) for _ in range(dist.get_world_size())]
    dist.all_gather(everyone, flat)
    vector_to_parameters(torch.stack(everyone).mean(0), params)


def average_gradients(model):
    for p in model.parameters():
        dist.all_reduce(p.grad, op=dist.ReduceOp.AVG)


if __name__ == "__main__":
    dist.init_process_group("gloo")
    policy = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 1))
    gossip(policy.parameters())
    opt = torch.optim.SGD(policy.parameters(), 0.1)
    for _ in range(2):
        opt.zero_grad()
        policy(torch.randn(5, 3)).pow(2).mean().backward()
        average_gradients(policy)
        opt.step()
    dist.barrier()
