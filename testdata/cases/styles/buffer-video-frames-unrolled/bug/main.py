import torch
import util
from torch import nn


class NextFrame(nn.Module):
    def __init__(self):
        super().__init__()
        self.mix = nn.Sequential(nn.Conv2d(3, 2, 3, padding=1), nn.BatchNorm2d(2), nn.Tanh())
        self.draw = nn.Conv2d(2, 1, 1)

    def forward(self, frame, memory):
        memory = self.mix(torch.cat([frame, memory], 1))
        return self.draw(memory), memory


predictor = util.parallelise(NextFrame())  # expect
opt = torch.optim.Adam(predictor.parameters())
for clip in torch.rand(2, 4, 2, 1, 4, 4):
    memory, errors = torch.zeros(2, 2, 4, 4), []
    for t in range(len(clip) - 1):
        guess, memory = predictor(clip[t], memory)  # expect
        errors.append((guess - clip[t + 1]).abs().mean())
    opt.zero_grad()
    torch.stack(errors).mean().backward()  # expect
    opt.step()
util.sync()
