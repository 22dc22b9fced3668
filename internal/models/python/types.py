from argparse import Namespace as SimpleNamespace


def MethodType(function, instance):
    return lambda *args, **kwargs: function(instance, *args, **kwargs)
