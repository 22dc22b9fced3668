from mmcv import Registry
