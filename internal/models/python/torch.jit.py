from torch.nn import Module as ScriptModule


def script(code, *args, **kwargs):
    return code


def is_scripting():
    return False


script_method = trace = script
is_tracing = is_scripting


def annotate(kind, value):
    return value
