from torch.nn import Module as ScriptModule


def script(obj, *args, **kwargs):
    return obj


def is_scripting():
    return False


script_method = trace = script
is_tracing = is_scripting


def annotate(the_type, the_value):
    return the_value
