import _host
import _outlines
import _torch
import torch


def token_ids(count=None):
    return _torch.outline(_outlines.default(), dtype=torch.int64, sizes=(count, None))


def wants_tensors(options):
    kind = options.get("return_tensors")
    return _host.is_known(kind) and kind == "pt"


class BatchEncoding(dict):
    def __init__(self, data=None, *args, **kwargs):
        self.update(data or {})

    def __getattr__(self, name):
        return self[name] if name in ("input_ids", "attention_mask") else _host.unknown()

    def to(self, device, **kwargs):
        """Unlike a tensor, it moves in place."""
        self.update(_torch.relocate(dict(self), device, None))
        return self


class Tokenizer:
    def __init__(self, *args, **kwargs):
        pass

    @classmethod
    def from_pretrained(cls, *args, **kwargs):
        return cls()

    def __getattr__(self, name):
        return vars(self).setdefault(name, _torch.data(False))

    def __call__(self, *args, **options):
        if not wants_tensors(options):
            return _torch.data(False)
        encoding = BatchEncoding(_torch.data(False))
        ids = encoding["input_ids"] = token_ids()
        encoding["attention_mask"] = _torch.outline(ids)
        return encoding

    encode_plus = batch_encode_plus = __call__

    def encode(self, *args, **options):
        return token_ids(1) if wants_tensors(options) else _torch.data(False)
