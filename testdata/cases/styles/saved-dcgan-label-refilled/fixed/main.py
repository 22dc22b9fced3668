import torch
import torch.nn as nn
import torch.optim as optim

nz, ndf, batchSize = 4, 8, 6
real_label, fake_label = 1.0, 0.0

netG = nn.Sequential(nn.Linear(nz, ndf), nn.ReLU(True), nn.Linear(ndf, 5), nn.Tanh())
netD = nn.Sequential(nn.Linear(5, ndf), nn.LeakyReLU(0.2, inplace=True), nn.Linear(ndf, 1), nn.Sigmoid())
criterion = nn.BCELoss()
optimizerD = optim.Adam(netD.parameters(), lr=2e-4, betas=(0.5, 0.999))
optimizerG = optim.Adam(netG.parameters(), lr=2e-4, betas=(0.5, 0.999))
dataloader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(torch.randn(12, 5)), batch_size=batchSize)

for epoch in range(2):
    for i, data in enumerate(dataloader, 0):
        netD.zero_grad()
        real_cpu = data[0]
        label = torch.full((real_cpu.size(0),), real_label)
        errD_real = criterion(netD(real_cpu).view(-1), label)

        fake = netG(torch.randn(batchSize, nz))
        label = torch.full_like(label, fake_label)
        errD_fake = criterion(netD(fake.detach()).view(-1), label)
        errD = (errD_real + errD_fake) / 2
        errD.backward()
        optimizerD.step()

        netG.zero_grad()
        label.fill_(real_label)
        errG = criterion(netD(fake).view(-1), label)
        errG.backward()
        optimizerG.step()
        print("[%d][%d] Loss_D: %.4f Loss_G: %.4f" % (epoch, i, errD.item(), errG.item()))
