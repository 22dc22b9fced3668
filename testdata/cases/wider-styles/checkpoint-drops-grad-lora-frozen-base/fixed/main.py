import torch
from model import Decoder

model = Decoder()
for name, p in model.named_parameters():
    p.requires_grad = "lora_" in name or "score" in name
opt = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad])
for _ in range(2):
    opt.zero_grad()
    torch.nn.functional.cross_entropy(model(torch.randint(9, (4, 3))), torch.randint(2, (4,))).backward()
    opt.step()
assert model.h[0].lora_B.abs().sum() > 0, "adapters did not learn"
