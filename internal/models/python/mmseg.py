import mmcv

__exports_inner__ = True
train_segmentor = train_detector = train_model = mmcv.train_with_runner
BUILDERS = ("segmentor", "detector", "classifier", "model", "backbone", "neck", "head", "loss")
REGISTRIES = ("MODELS", "BACKBONES", "NECKS", "HEADS", "LOSSES", "SEGMENTORS", "DETECTORS", "CLASSIFIERS")


def build(cfg, *args, **kwargs):
    return mmcv.build_from_cfg(cfg)


def __getattr__(name):
    if name in REGISTRIES:
        return mmcv.MODELS
    return build if name.startswith("build_") and name.removeprefix("build_") in BUILDERS else None
