# processes: 1 2
# variables: ACCELERATE_MIXED_PRECISION=bf16
import torch
from _parts import Net
from accelerate import Accelerator
from accelerate.utils import AutocastKwargs
from conformance import log

accelerator, x = Accelerator(), torch.ones(4, 2)
log(accelerator.mixed_precision, accelerator.state.mixed_precision)
net = Net(2, 2)
net(x)
model = accelerator.prepare(net)
log("prepared")
accelerator.backward(model(x).sum())
log("unwrapped")
accelerator.unwrap_model(model)(x)
log("without the cast")
accelerator.unwrap_model(model, keep_fp32_wrapper=False)(x)
with accelerator.autocast():
    log("autocast")
    with accelerator.autocast(AutocastKwargs(enabled=False)):
        log("turned off")
