import argparse
import dataclasses

import _host
import _torch


@dataclasses.dataclass
class TrainingArguments:
    output_dir: str = "output"
    do_train: bool = True
    gradient_accumulation_steps: int = 1
    gradient_checkpointing: bool = False
    gradient_checkpointing_kwargs: dict = None
    ddp_find_unused_parameters: bool = None
    ddp_broadcast_buffers: bool = None
    deepspeed: str = None
    fsdp: str = ""
    fp16: bool = False
    bf16: bool = False
    past_index: int = -1
    resume_from_checkpoint: str = None

    def __post_init__(self):
        self._made_at = _torch.here()

    def to_dict(self):
        return dataclasses.asdict(self)

    @property
    def local_rank(self):
        return _host.rank() if _host.launched() else -1

    @property
    def world_size(self):
        return _host.world_size() if _host.launched() else 1

    @property
    def process_index(self):
        return _host.rank() if _host.launched() else 0

    n_gpu = 1


Seq2SeqTrainingArguments = TrainingArguments


def as_bool(text):
    return text.lower() in ("true", "t", "yes", "y", "1")


def converter(annotation):
    for name, convert in (("bool", as_bool), ("int", int), ("float", float)):
        if name in annotation:
            return convert
    return None


class HfArgumentParser(argparse.ArgumentParser):
    def __init__(self, dataclass_types, **kwargs):
        super().__init__()
        self.dataclass_types = dataclass_types if isinstance(dataclass_types, (list, tuple)) else [dataclass_types]
        for kind in self.dataclass_types:
            for name, annotation, place in _host.fields(kind):
                default = dataclasses.default_of(kind, name)
                options = {"type": converter(annotation), "nargs": "?", "const": True}
                options.update({"required": True} if default is dataclasses.MISSING else {"default": default})
                self._specs.append((("--" + name,), options, place))

    def parse_args_into_dataclasses(self, args=None, return_remaining_strings=False, **kwargs):
        parsed = self.parse_dict(vars(self.parse_args()))
        return (*parsed, []) if return_remaining_strings else parsed

    def parse_dict(self, args, **kwargs):
        return tuple(self._build(kind, args) for kind in self.dataclass_types)

    def _build(self, kind, values):
        if not _host.is_known(values):
            return kind()
        return kind(**{name: values[name] for name, _, _ in _host.fields(kind) if name in values})

    def parse_json_file(self, json_file, **kwargs):
        return self.parse_dict(_host.load(str(json_file)))

    parse_yaml_file = parse_json_file
