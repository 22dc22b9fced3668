import torch
from torch import nn

from .base import BaseModel


class PairedModel(BaseModel):
    def __init__(self, opt):
        BaseModel.__init__(self, opt)
        self.netG = nn.Sequential(nn.Conv2d(1, 1, 3, 1, 1), nn.Tanh())
        self.netD = nn.Conv2d(2, 1, 3)
        self.optimizer_G = torch.optim.Adam(self.netG.parameters(), lr=opt.lr)
        self.optimizer_D = torch.optim.Adam(self.netD.parameters(), lr=opt.lr)

    def set_input(self, batch):
        self.src, self.tgt = batch["A"], batch["B"]

    def forward(self):
        self.out = self.netG(self.src)

    def backward_D(self):
        pair = torch.cat((self.src, self.out), 1)  # expect
        real = self.netD(torch.cat((self.src, self.tgt), 1))
        self.loss_D = (self.netD(pair) ** 2).mean() + ((real - 1) ** 2).mean()
        self.loss_D.backward()  # expect

    def backward_G(self):
        fooled = self.netD(torch.cat((self.src, self.out), 1))
        self.loss_G = ((fooled - 1) ** 2).mean() + self.opt.lam * (self.out - self.tgt).abs().mean()
        self.loss_G.backward()  # expect
