from easydict import EasyDict as Munch

munchify = Munch
