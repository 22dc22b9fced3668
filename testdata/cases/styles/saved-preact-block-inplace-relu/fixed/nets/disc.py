from functools import partial

from torch import nn

conv3 = partial(nn.Conv2d, kernel_size=3, padding=1)


class DBlock(nn.Module):
    def __init__(self, cin, cout):
        super().__init__()
        self.sc = nn.Conv2d(cin, cout, 1)
        self.branch = nn.Sequential(
            nn.LeakyReLU(0.2),
            conv3(cin, cout),
            nn.LeakyReLU(0.2, True),
            conv3(cout, cout),
        )

    def forward(self, x):
        return self.sc(x) + self.branch(x)


class Critic(nn.Module):
    def __init__(self, ch=2):
        super().__init__()
        self.stem = conv3(1, ch)
        self.b1 = DBlock(ch, 2 * ch)
        self.fc = nn.Linear(2 * ch, 1)

    def forward(self, img):
        return self.fc(self.b1(self.stem(img)).sum([2, 3]))
