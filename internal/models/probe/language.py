"""The layouts of Transformers' networks, and the fields of its training arguments.

As a script, it prints what differs between the major versions, for generate.py to read from the older environment.
"""

from __future__ import annotations

import dataclasses
import enum
import inspect
import json
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
import transformers
from layout import Layout, describe, leaves_behind, lost_parts, members, parts_behind, trace
from torch import nn
from transformers import PreTrainedModel
from transformers.modeling_layers import GradientCheckpointingLayer
from transformers.models.auto import modeling_auto

ENCODER_HEADS = ("Model", "ForMaskedLM", "ForSequenceClassification", "ForTokenClassification")
DECODER_HEADS = ("Model", "ForCausalLM", "ForSequenceClassification")
CLASSES = (
    *(family + head for family in ("Bert", "Roberta", "XLMRoberta", "Electra", "DistilBert", "DebertaV2") for head in ENCODER_HEADS),
    *(family + head for family in ("Llama", "Mistral", "Qwen2", "Qwen3", "Gemma2", "Phi3", "GPTNeoX") for head in DECODER_HEADS),
    *("AlbertModel", "AlbertForSequenceClassification", "MPNetModel", "CamembertModel", "GPT2Model", "GPT2LMHeadModel"),
    *("GPT2ForSequenceClassification", "CLIPTextModel", "CLIPTextModelWithProjection", "CLIPVisionModel"),
    *("CLIPVisionModelWithProjection", "ViTModel", "ViTForImageClassification", "Dinov2Model"),
)
TINY = {
    **dict.fromkeys(("hidden_size", "dim", "n_embd", "embedding_size", "intermediate_size", "hidden_dim", "pooler_hidden_size"), 8),
    **dict.fromkeys(("num_hidden_layers", "num_attention_heads", "num_key_value_heads"), 2),
    "head_dim": 4, "vocab_size": 16, "image_size": 4, "patch_size": 2, "pad_token_id": 1,
}
# The arguments that can take the place of a buffer.
INDICES = ("position_ids", "token_type_ids")


def build(name: str, **options: Any) -> PreTrainedModel:
    cls = getattr(transformers, name)
    defaults = cls.config_class()
    return cls(cls.config_class(**{key: value for key, value in TINY.items() if hasattr(defaults, key)}), **options).train()


def inputs_for(network: PreTrainedModel) -> dict[str, torch.Tensor]:
    is_text = network.main_input_name == "input_ids"
    return {network.main_input_name: torch.full((2, 3), 2) if is_text else torch.ones(2, 3, 4, 4)}


def path_of(network: nn.Module, wanted: nn.Module | None) -> str:
    return next((name for name, module in network.named_modules() if module is wanted), "")


def holds(module: nn.Module, kind: type) -> bool:
    return any(isinstance(inner, kind) for inner in module.modules())


def saved_buffers(network: PreTrainedModel) -> dict[str, str]:
    """Map the name of each buffer that a forward saves to the argument that spares it, if there is one."""

    def saved(**more: torch.Tensor) -> list[str]:
        memory = {tensor.untyped_storage().data_ptr() for tensor in trace(network, partial(network, **inputs_for(network), **more)).saved}
        return [name.rpartition(".")[2] for name, buffer in network.named_buffers() if buffer.untyped_storage().data_ptr() in memory]

    found = dict.fromkeys(saved(), "")
    for argument in set(INDICES) & set(inspect.signature(network.forward).parameters) if found else ():
        found |= dict.fromkeys(set(found) - set(saved(**{argument: torch.zeros(2, 3, dtype=torch.long)})), argument)
    return found


def survey(network: PreTrainedModel) -> dict[str, Any]:
    """Return what is measured under both major versions."""
    children = {name: sorted(members(child)) for name, child in network.named_children()}
    return {"members": sorted(name for name, held in members(network).items() if held), "children": children, "buffers": saved_buffers(network)}


def fields_of(network: PreTrainedModel, output: Any, stages: tuple[str, ...]) -> dict[str | int, str]:
    """Map each field of the output that does not need the last stage to the last that it does need."""
    has_loss = "labels" in inspect.signature(network.forward).parameters
    fields = dict(output) | ({} if has_loss else {0: output[0]})
    last = {key: max(parts_behind(network, value) & set(stages), key=stages.index, default="") for key, value in fields.items()}
    return {key: stage for key, stage in last.items() if stage and (stage != stages[-1] or key == "hidden_states")}


def measure(name: str, older: dict[str, Any]) -> Layout:
    network = build(name)
    run = trace(network, partial(network, **inputs_for(network), output_hidden_states=True))
    layout, current = describe(network, {"forward": run}), survey(network)
    parts, embedding = layout["parts"], path_of(network, network.get_input_embeddings())
    for part, child in network.named_children():
        if type(child).__name__ in CLASSES:
            parts[part], embedding = type(child).__name__, ""
            layout["without"] = lost_parts(build(parts[part]), child)
        elif embedding.startswith(part + "."):
            parts[part] = "Embeddings"
        elif holds(child, GradientCheckpointingLayer) or holds(child, nn.ModuleList):
            parts[part] = "Stack"
            layout["has_last_layer"] = not set(map(id, child.parameters())) <= leaves_behind(run.result.hidden_states[-2])
            layout["dropout"] = any(isinstance(inner, nn.Dropout) and inner.p > 0 for inner in child.modules())
    stages = layout["methods"]["forward"]
    layout["methods"]["forward"] = stages = tuple(stage for stage in stages if parts[stage] != "Stateless")
    layout |= {"model_type": network.config.model_type, "takes_text": network.main_input_name == "input_ids", "embedding": embedding}
    layout |= {"fields": fields_of(network, run.result, stages), "output": path_of(network, network.get_output_embeddings()), "values": ()}
    if "add_pooling_layer" in inspect.signature(type(network)).parameters:
        layout["pooling"] = lost_parts(network, build(name, add_pooling_layer=False))
    if embedding:
        layout |= {"buffers": current["buffers"], "older_buffers": older["buffers"]}
    # Version 5 has dissolved some wrappers. A part that version 4 lacks altogether may not be there.
    layout["aliases"] = tuple(old for old, inner in older["children"].items() if old not in parts and set(inner) & set(parts))
    known = set(older["members"]).union(*(older["children"][alias] for alias in layout["aliases"]))
    layout["loose"] += tuple(part for part in current["members"] if part not in known)
    return layout


def layouts(older: dict[str, Any]) -> Iterator[tuple[str, Layout]]:
    return ((name, measure(name, older["networks"][name])) for name in CLASSES)


def names(measured: dict[str, Layout]) -> Iterator[str]:
    """Write what the networks call their parts, and which class each Auto class makes of a model type."""
    embeddings = {layout["embedding"].rpartition(".")[2] for layout in measured.values() if layout["takes_text"]}
    bases = {part for layout in measured.values() if layout["takes_text"] for part, kind in layout["parts"].items() if kind in measured}
    yield f"EMBEDDING_NAMES = {json.dumps(sorted(embeddings - {''}))}\n"
    yield f"BASE_NAMES = {json.dumps(sorted(bases))}\n"
    for auto in ("AutoModel", *(f"AutoModelFor{task}" for task in ("CausalLM", "MaskedLM", "SequenceClassification", "TokenClassification", "ImageClassification"))):
        mapping = getattr(modeling_auto, auto)._model_mapping._model_mapping
        yield f"{auto} = {json.dumps({kind: name for kind, name in sorted(mapping.items()) if name in CLASSES})}\n"


def argument_fields() -> dict[str, list[str]]:
    """Map each training argument to its type and default as text. A default that the constructor replaces is unknown."""
    built = transformers.Seq2SeqTrainingArguments("out")
    found = {}
    for each in dataclasses.fields(built):
        default = each.default.value if isinstance(each.default, enum.Enum) else each.default
        is_kept = isinstance(default, bool | int | float | str | None) and getattr(built, each.name) == default
        kind = next((name for name in ("dict", "list", "str", "bool", "float", "int") if name in str(each.type)), "str")
        if each.init:
            found[each.name] = [kind, repr(default).replace("'", '"') if is_kept else ""]
    return found


def arguments(older: dict[str, Any]) -> Iterator[str]:
    current, previous = argument_fields(), older["arguments"]
    yield "import _host\n\n\nclass Fields:\n"
    for name, (kind, default) in (current | previous | current).items():
        is_common = default and previous.get(name, [kind, default])[1] == default
        yield f"    {name}: {kind} = {default if is_common else '_host.unknown()'}\n"


if __name__ == "__main__":
    networks = {name: survey(build(name)) for name in CLASSES}
    json.dump({"version": transformers.__version__, "networks": networks, "arguments": argument_fields()}, sys.stdout)
