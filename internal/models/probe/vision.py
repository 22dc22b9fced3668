"""The layouts of torchvision's, timm's and Diffusers' networks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial

import timm
import torch
import torchvision
from diffusers import AutoencoderKL
from layout import Layout, describe, kinds, lost_parts, trace
from torch import nn

TORCHVISION = re.compile(
    r"alexnet|vgg(11|16|19)(_bn)?|resnet\d+|resnext50_32x4d|wide_resnet50_2|densenet121|squeezenet1_\d|mobilenet_v.*"
    r"|efficientnet_(b[0-4]|v2_s)|convnext_(tiny|small|base)|vit_[bl]_\d+|shufflenet_v2_x1_0"
)
TIMM = re.compile(
    r"resnet(18|34|50|101)d?|resnext50_32x4d|wide_resnet50_2|(tf_)?efficientnet_b[0-4]|tf_efficientnetv2_s|densenet121"
    r"|mobilenetv3_large_100|convnext_(tiny|small|base)|(vit|deit)_(tiny|small|base|large)_patch(16|32)_224"
    r"|vit_(small|base)_patch14_dinov2|swin_(tiny|small|base)_patch4_window7_224"
)


def measured(names: list[str], build: Callable[[str], nn.Module], measure: Callable[[str, nn.Module], Layout]) -> Iterator[tuple[str, Layout]]:
    """Run only the first of the networks that have one class and the same parts."""
    known: dict[str, Layout] = {}
    for name in names:
        with torch.device("meta"):
            network = build(name)
            signature = repr((type(network), kinds(network)))
            if signature not in known:
                known[signature] = measure(name, network)
        yield name, known[signature]


def torchvision_layouts() -> Iterator[tuple[str, Layout]]:
    def measure(_: str, network: nn.Module) -> Layout:
        return describe(network, {"forward": trace(network, partial(network, torch.empty(2, 3, 224, 224)))})

    names = [name for name in torchvision.models.list_models(torchvision.models) if TORCHVISION.fullmatch(name)]
    return measured(names, torchvision.models.get_model, measure)


def timm_layouts() -> Iterator[tuple[str, Layout]]:
    def measure(name: str, network: nn.Module) -> Layout:
        features = trace(network, partial(network.forward_features, torch.empty(2, *network.pretrained_cfg["input_size"])))
        head = trace(network, partial(network.forward_head, features.result.detach()))
        layout = describe(network, {"forward_features": features, "forward_head": head})
        layout["methods"]["forward"] = layout["methods"]["forward_features"] + layout["methods"]["forward_head"]
        return layout | {"classifier": lost_parts(network, timm.create_model(name, num_classes=0))}

    return measured([name for name in timm.list_models() if TIMM.fullmatch(name)], timm.create_model, measure)


def diffusers_layouts() -> Iterator[tuple[str, Layout]]:
    network, image = AutoencoderKL(block_out_channels=(4,), norm_num_groups=2), torch.ones(1, 3, 4, 4)
    runs = {
        "encode": trace(network, lambda: network.encode(image).latent_dist.sample()),
        "decode": trace(network, partial(network.decode, torch.ones(1, 4, 4, 4))),
        "forward": trace(network, partial(network, image)),
    }
    bare = AutoencoderKL(block_out_channels=(4,), norm_num_groups=2, use_quant_conv=False, use_post_quant_conv=False)
    yield "AutoencoderKL", describe(network, runs) | {"loose": lost_parts(network, bare)}
