# processes: 1 2
# environments: current older
import torch
from _parts import Logged, Net, report
from accelerate import Accelerator, DistributedDataParallelKwargs, utils
from conformance import PROCESSES, communicated, log
from torch import nn

accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])
log(accelerator.num_processes, accelerator.process_index, accelerator.state.num_processes, accelerator.mixed_precision)
net = Net(2, 2)
model, optimizer = accelerator.prepare(net, Logged(net.parameters()))
log("prepare", model is net, accelerator.unwrap_model(model) is net, communicated())
log("prepare again", accelerator.prepare(model) is model, accelerator.prepare(optimizer) is optimizer, communicated())
log("for evaluation", accelerator.prepare_model(other := Net(2, 2), evaluation_mode=True) is other)
log("unwrap", accelerator.unwrap_model(nn.DataParallel(net)) is net)
if PROCESSES > 1:
    log("searches", model.find_unused_parameters)
with accelerator.autocast():
    loss = model(torch.ones(4, 2)).sum()
report("backward", accelerator.backward(loss))
report("clip", accelerator.clip_grad_norm_(model.parameters(), 1.0))
report("step", optimizer.step())
with accelerator.no_sync(model):
    loss = model(torch.ones(4, 2)).sum()
    communicated()
    report("backward without sync", accelerator.backward(loss))

x = torch.ones(2, requires_grad=True) * 2
log("gather", accelerator.gather(x).requires_grad, communicated())
log("gather_for_metrics", accelerator.gather_for_metrics((x, x))[0].requires_grad, communicated())
log("reduce", accelerator.reduce(x).requires_grad, communicated())
log("pad_across_processes", accelerator.pad_across_processes(x).requires_grad, communicated())
report("gather_object", utils.gather_object([1]))
report("broadcast", utils.broadcast(torch.ones(1)))
report("broadcast_object_list", utils.broadcast_object_list([1]))
report("check_trigger", accelerator.check_trigger())
report("wait_for_everyone", accelerator.wait_for_everyone())
report("get_state_dict", accelerator.get_state_dict(model))
report("save_state", accelerator.save_state("saved"))
with accelerator.main_process_first():
    report("inside main_process_first")
report("after main_process_first")
accelerator.on_main_process(lambda: log("on the main process"))()
accelerator.on_last_process(lambda: log("on the last process"))()
