import torch
import torch.nn.functional as F
from accelerate import Accelerator
from torch import nn

IGNORE = 255


class Segmenter:
    def __init__(self, accelerator):
        self.accelerator = accelerator
        head = nn.Conv2d(1, 3, 1)
        self.head, self.opt = accelerator.prepare(head, torch.optim.SGD(head.parameters(), 0.1))

    def train_step(self, image, mask):
        labelled = (mask != IGNORE).sum()
        if labelled == 0:  # expect
            return  # expect
        loss = F.cross_entropy(self.head(image), mask, ignore_index=IGNORE, reduction="sum") / labelled
        self.accelerator.backward(loss)  # expect
        self.opt.step()
        self.opt.zero_grad()


accelerator = Accelerator()
masks = torch.randint(3, (4, 2, 2))
masks[3] = IGNORE
loader = accelerator.prepare(torch.utils.data.DataLoader(list(zip(torch.rand(4, 1, 2, 2), masks)), batch_size=1))
seg = Segmenter(accelerator)
for image, mask in loader:
    seg.train_step(image, mask)
accelerator.wait_for_everyone()
