from easydict import EasyDict as Dict
