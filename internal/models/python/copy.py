import _host

copy = _host.copy
deepcopy = _host.deepcopy
