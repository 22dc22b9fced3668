import _host
import easydict
import omegaconf


class CfgNode(easydict.EasyDict):
    def __init__(self, init_dict=None, *args, **kwargs):
        super().__init__(init_dict or {})

    def merge_from_file(self, path, **kwargs):
        omegaconf.merge_into(self, _host.load(str(path), type(self)))

    def merge_from_other_cfg(self, other):
        omegaconf.merge_into(self, other)

    def merge_from_list(self, items):
        if _host.is_known(items) and items:
            for key, value in zip(items[0::2], items[1::2]):
                omegaconf.set_dotted(self, key, _host.literal(value))

    def clone(self):
        return _host.deepcopy(self)

    def freeze(self):
        pass

    defrost = freeze
