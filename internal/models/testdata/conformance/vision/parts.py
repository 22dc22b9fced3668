import timm
import torch
from conformance import log
from torch import nn
from torchvision.models import resnet18


def untrained(part):
    return all(parameter.grad is None for parameter in part.parameters())


images = torch.ones(2, 3, 32, 32)
resnet = resnet18()
log(*[name for name, _ in resnet.named_children()])
nn.Sequential(*list(resnet.children())[:-1])(images).sum().backward()
log("stages", untrained(resnet.layer4), untrained(resnet.fc), isinstance(resnet.fc, nn.Linear))
resnet.requires_grad_(False)
resnet.fc = nn.Linear(512, 2)
resnet.layer3.register_forward_hook(lambda module, args, output: log("layer3", output.requires_grad))
log("new head", resnet(images).requires_grad)

vit = timm.create_model("vit_tiny_patch16_224", img_size=32)
vit.forward_features(images).sum().backward()
log("features", vit.cls_token.grad is None, untrained(vit.blocks), untrained(vit.head))
log("no classes", type(timm.create_model("resnet18", num_classes=0).fc).__name__)
