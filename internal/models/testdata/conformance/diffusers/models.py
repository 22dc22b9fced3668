import tempfile

import torch
from conformance import log
from diffusers import AutoencoderKL, ConfigMixin, DDPMPipeline, DDPMScheduler, ModelMixin, UNet2DModel
from diffusers.configuration_utils import register_to_config
from diffusers.training_utils import EMAModel, compute_snr
from torch import nn


class Own(ModelMixin, ConfigMixin):
    _supports_gradient_checkpointing = True

    @register_to_config
    def __init__(self, width=2, depth=1):
        super().__init__()
        log("constructor", width, self.config.depth, self.config["width"])
        self.body, self.gradient_checkpointing = nn.Linear(2, 2), False


own = Own.from_config({"width": 3, "_class_name": "Own"}, depth=4)
own.enable_gradient_checkpointing()
log("from_config", own.training, own.gradient_checkpointing, own._gradient_checkpointing_func(own.body, torch.ones(2)).requires_grad)
Own(5)


class Saved(ModelMixin, ConfigMixin):
    @register_to_config
    def __init__(self, width=2, bias=True):
        super().__init__()
        self.body = nn.Linear(width, width, bias=bias)


with tempfile.TemporaryDirectory() as folder:
    Saved().save_pretrained(folder)
    saved = Saved.from_pretrained(folder, torch_dtype=torch.bfloat16)
log("from_pretrained", saved.training, str(saved.body.weight.dtype), saved.body.weight.device.type, saved.config.bias)

image = torch.ones(1, 3, 4, 4)
vae = AutoencoderKL(block_out_channels=(4,), norm_num_groups=2)
vae.encode(image).latent_dist.sample().sum().backward()
log("encode", all(p.grad is None for p in vae.encoder.parameters()), all(p.grad is None for p in vae.decoder.parameters()))
vae.requires_grad_(False)
log("frozen", vae.encode(image).latent_dist.sample().requires_grad, vae.decode(torch.ones(1, 4, 4, 4, requires_grad=True)).sample.requires_grad)

unet = UNet2DModel(4, block_out_channels=(4,), norm_num_groups=2, down_block_types=("DownBlock2D",), up_block_types=("UpBlock2D",), attention_head_dim=2)
scheduler, steps = DDPMScheduler(4), torch.tensor([1])
predicted = unet(scheduler.add_noise(image, image, steps), steps).sample
log("scheduler", scheduler.add_noise(image, image, steps).requires_grad, scheduler.step(predicted, 1, image).prev_sample.requires_grad)
log("snr", compute_snr(scheduler, steps).requires_grad)

ema = EMAModel(unet.parameters())
ema.step(unet.parameters())
ema.copy_to(unet.parameters())
predicted.sum().backward()

unet.register_forward_hook(lambda module, args, output: log("unet", module.training))
DDPMPipeline(unet=unet, scheduler=scheduler)(num_inference_steps=1, output_type="np")
