import _host
import fire
import transformers


def cli(target, **options):
    if isinstance(target, type) and _host.fields(target):
        return transformers.HfArgumentParser(target).parse_args_into_dataclasses()[0]
    return fire.Fire(target)
