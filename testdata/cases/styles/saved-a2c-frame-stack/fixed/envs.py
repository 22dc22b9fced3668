import torch


class FrameStack:
    def __init__(self, n_envs, k, dim):
        self.dim = dim
        self.frames = torch.zeros(n_envs, k * dim)

    def push(self, obs):
        self.frames[:, : -self.dim] = self.frames[:, self.dim :].clone()
        self.frames[:, -self.dim :] = obs

    def get(self):
        return self.frames.clone()


def step(action):
    return torch.randn(len(action), 3), torch.rand(len(action))
