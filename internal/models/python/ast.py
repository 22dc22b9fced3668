import _host

literal_eval = _host.literal
