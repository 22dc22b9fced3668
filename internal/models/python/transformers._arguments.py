import argparse
import dataclasses

import _host
import _torch
from transformers._fields import Fields


class IntervalStrategy:
    NO = "no"
    STEPS = "steps"
    EPOCH = "epoch"


class ParallelMode:
    NOT_PARALLEL = "not_parallel"
    NOT_DISTRIBUTED = "not_distributed"
    DISTRIBUTED = "distributed"


SaveStrategy = EvaluationStrategy = IntervalStrategy


def from_json(value):
    """The command line gives a dict as JSON. Only a flat one is read."""
    if not _host.is_known(value) or not isinstance(value, str):
        return value
    text = _host.shipped(value).strip() if _host.shipped(value) is not None else ""
    if not text.startswith("{") or "{" in text[1:] or "[" in text:
        return _host.unknown()
    pairs = [entry.partition(":") for entry in text[1:-1].split(",") if entry.strip()]
    return {_host.literal(key): _host.literal(item) for key, _, item in pairs}


@dataclasses.dataclass
class TrainingArguments(dataclasses.dataclass(Fields)):
    # Code is there to be reached, and no script is launched just to do nothing.
    do_train: bool = True
    evaluation_strategy: str = None
    fsdp: str = ""

    def __post_init__(self):
        self._made_at = _torch.here()
        self.gradient_checkpointing_kwargs = from_json(self.gradient_checkpointing_kwargs)
        self.local_rank = _host.rank() if _host.launched() else -1
        if self.evaluation_strategy is not None:
            self.eval_strategy = self.evaluation_strategy
        if self.eval_strategy != "no":
            self.do_eval = True

    def to_dict(self):
        return {name: getattr(self, name) for name in dataclasses.names_of(self)}

    @property
    def world_size(self):
        return _host.world_size() if _host.launched() else 1

    @property
    def process_index(self):
        return _host.rank() if _host.launched() else 0

    @property
    def should_save(self):
        return self.process_index == 0

    @property
    def parallel_mode(self):
        return ParallelMode.DISTRIBUTED if _host.launched() else ParallelMode.NOT_PARALLEL

    local_process_index, should_log = process_index, should_save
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
    def __init__(self, dataclass_types=(), **kwargs):
        super().__init__()
        self.dataclass_types = dataclass_types if isinstance(dataclass_types, (list, tuple)) else [dataclass_types]
        self._undeclared = self.dataclass_types

    def parse_known_args(self, args=None, namespace=None):
        """Hundreds of fields are costly to declare, and a parser that reads a file never needs them."""
        specs = []
        for kind in self._undeclared:
            for name, annotation, place in _host.fields(kind):
                default = dataclasses.default_of(kind, name)
                options = {"type": converter(annotation), "nargs": "?", "const": True}
                options.update({"required": True} if default is dataclasses.MISSING else {"default": default})
                specs.append((("--" + name,), options, place))
        self._specs, self._undeclared = specs + self._specs, ()
        return super().parse_known_args(args, namespace)

    def parse_args_into_dataclasses(self, args=None, return_remaining_strings=False, **kwargs):
        parsed = self.parse_dict(vars(self.parse_args(args if _host.is_known(args) else None)))
        return (*parsed, []) if return_remaining_strings else parsed

    def parse_dict(self, args, **kwargs):
        # What cannot be read may set any field, as the command line can.
        values = args if _host.is_known(args) else vars(self.parse_args([]))
        _host.note_parsed()
        return tuple(self._build(kind, values) for kind in self.dataclass_types)

    def _build(self, kind, values):
        return kind(**{name: values[name] for name, _, _ in _host.fields(kind) if name in values})

    def parse_json_file(self, json_file, **kwargs):
        return self.parse_dict(_host.load(str(json_file)))

    parse_yaml_file = parse_json_file
