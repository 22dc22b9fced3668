WeakKeyDictionary = WeakValueDictionary = dict
WeakSet = set


def ref(target, callback=None):
    return lambda: target


def proxy(target, callback=None):
    return target
