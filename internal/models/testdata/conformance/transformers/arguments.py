# environments: current older
from conformance import log
from transformers import HfArgumentParser, TrainingArguments

words = ["--output_dir", "out", "--gradient_checkpointing", "--gradient_checkpointing_kwargs", '{"use_reentrant": false}']
words += ["--eval_strategy", "epoch", "--ddp_find_unused_parameters", "False", "--max_steps", "7", "--report_to", "none"]
(parsed,) = HfArgumentParser(TrainingArguments).parse_args_into_dataclasses(words)
for each in (parsed, TrainingArguments(**parsed.to_dict())):
    log(each.gradient_checkpointing, each.gradient_checkpointing_kwargs["use_reentrant"], each.ddp_find_unused_parameters)
    log(each.max_steps, each.do_eval, each.should_save, each.world_size, each.ddp_broadcast_buffers)
