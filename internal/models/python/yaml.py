import builtins

load = safe_load = full_load = unsafe_load = builtins.load_contents
