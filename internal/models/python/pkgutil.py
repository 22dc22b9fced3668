import collections
import os

import _host

ModuleInfo = collections.namedtuple("ModuleInfo", "module_finder name ispkg")


def modules_in(folder):
    files = _host.glob(os.path.join(folder, "*.py")) or []
    packages = _host.glob(os.path.join(folder, "*/__init__.py")) or []
    found = {os.path.basename(file).removesuffix(".py"): False for file in files if not file.endswith("/__init__.py")}
    found.update({os.path.basename(os.path.dirname(file)): True for file in packages})
    return found


def iter_modules(path=None, prefix=""):
    if path is None or not _host.is_known(path):
        return _host.unknown()
    listed = []
    for folder in path:
        found = modules_in(folder)
        if not found:
            return _host.unknown()
        listed.extend([ModuleInfo(_host.truthy(), prefix + name, found[name]) for name in sorted(found)])
    return listed
