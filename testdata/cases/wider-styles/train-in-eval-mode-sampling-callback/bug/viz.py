import torch


@torch.no_grad()
def preview(generator, z):
    generator.eval()  # expect
    images = generator(z).clamp(-1, 1)
    return images
