import torch


@torch.no_grad()
def preview(generator, z):
    generator.eval()
    images = generator(z).clamp(-1, 1)
    generator.train()
    return images
