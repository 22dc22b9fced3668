import argparse
import itertools

import torch
import torch.nn.functional as F
from accelerate import Accelerator
from torch import nn


def parse_args():
    ap = argparse.ArgumentParser()
    ap.add_argument("--freeze_text_encoder", action="store_true")
    ap.add_argument("--cfg_dropout", type=float, default=0.1)
    ap.add_argument("--max_train_steps", type=int, default=3)
    return ap.parse_args()


def main(args):
    accelerator = Accelerator()
    text_encoder = nn.Sequential(nn.Embedding(9, 4), nn.LayerNorm(4))
    denoiser = nn.Sequential(nn.Linear(7, 8), nn.SiLU(), nn.Linear(8, 3))
    if args.freeze_text_encoder:
        text_encoder.requires_grad_(False)
    trainable = [p for p in itertools.chain(denoiser.parameters(), text_encoder.parameters()) if p.requires_grad]
    optimizer = torch.optim.AdamW(trainable, lr=1e-4)
    denoiser, text_encoder, optimizer = accelerator.prepare(denoiser, text_encoder, optimizer)

    empty = torch.zeros(1, 2, dtype=torch.long)
    for global_step in range(args.max_train_steps):
        with accelerator.accumulate(denoiser):
            null_cond = text_encoder(empty).mean(1)
            latents, ids = torch.randn(4, 3), torch.randint(1, 9, (4, 2))
            noise = torch.randn_like(latents)
            drop = torch.rand(4, 1) < args.cfg_dropout
            cond = torch.where(drop, null_cond, text_encoder(ids).mean(1))
            loss = F.mse_loss(denoiser(torch.cat([latents + noise, cond], -1)), noise)
            accelerator.backward(loss)
            optimizer.step()
            optimizer.zero_grad()


if __name__ == "__main__":
    main(parse_args())
