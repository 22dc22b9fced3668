from yaml import *


class YAML:
    def __init__(self, *args, **kwargs):
        pass

    def load(self, source):
        return safe_load(source)
