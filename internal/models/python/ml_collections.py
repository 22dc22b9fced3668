from easydict import EasyDict as ConfigDict

__exports_inner__ = True
