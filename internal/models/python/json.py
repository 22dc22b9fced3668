import builtins

load = loads = builtins.load_contents
