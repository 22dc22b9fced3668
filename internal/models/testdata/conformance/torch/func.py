# environments: current older
import torch
from conformance import log
from torch import nn
from torch.func import functional_call, grad, grad_and_value, jacrev, jvp, stack_module_state, vjp, vmap

net = nn.Sequential(nn.Linear(2, 2, bias=False), nn.Tanh(), nn.Linear(2, 2, bias=False))
net[2].weight = net[0].weight
x = torch.ones(2)


def loss(parameters, x):
    return functional_call(net, parameters, (x,)).sum()


live = dict(net.named_parameters())
detached = {name: value.detach() for name, value in live.items()}
log("tied", loss(detached, x).requires_grad, functional_call(net, detached, x, tie_weights=False).requires_grad, net(x).requires_grad)
for parameters in (live, detached):
    log("grad", grad(loss)(parameters, x)["0.weight"].requires_grad, grad_and_value(loss)(parameters, x)[1].requires_grad)
    log("vmap", vmap(loss, in_dims=(None, 0))(parameters, torch.ones(3, 2)).requires_grad, parameters is live)
with torch.no_grad():
    log("outer mode", grad(loss)(live, x)["0.weight"].requires_grad)
log("closure", jacrev(net)(x).requires_grad, jvp(net, (x,), (x,))[1].requires_grad, vjp(net, x)[1](x)[0].requires_grad)
stacked = stack_module_state([net, net])[0]["0.weight"]
log("stacked", stacked.requires_grad, stacked.is_leaf)
