import torch


class FrameStack:
    def __init__(self, n_envs, k, dim):
        self.dim = dim
        self.frames = torch.zeros(n_envs, k * dim)

    def push(self, obs):
        self.frames[:, : -self.dim] = self.frames[:, self.dim :].clone()  # expect
        self.frames[:, -self.dim :] = obs  # expect

    def get(self):
        return self.frames  # expect


def step(action):
    return torch.randn(len(action), 3), torch.rand(len(action))
