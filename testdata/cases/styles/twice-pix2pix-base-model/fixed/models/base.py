from abc import ABC, abstractmethod


class BaseModel(ABC):
    def __init__(self, opt):
        self.opt = opt

    def set_requires_grad(self, net, flag):
        for p in net.parameters():
            p.requires_grad = flag

    @abstractmethod
    def forward(self): ...

    def optimize_parameters(self):
        self.forward()
        self.set_requires_grad(self.netD, True)
        self.optimizer_D.zero_grad()
        self.backward_D()
        self.optimizer_D.step()
        self.set_requires_grad(self.netD, False)
        self.optimizer_G.zero_grad()
        self.backward_G()
        self.optimizer_G.step()
