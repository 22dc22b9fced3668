"""The library's own networks: embeddings, a stack of blocks that may be checkpointed, and heads."""

import _host
import _network
import _outlines
import _torch
import torch
import transformers
import transformers._layouts as layouts
from _known import is_none
from _network import LaidOut, Part, is_part, look_up
from torch import nn
from torch.nn import functional as F
from transformers._modeling import DROPOUTS, PretrainedConfig, PreTrainedModel

# For a class that was not measured. No part is exact, and "_rest" stands for those that it may have besides.
UNMEASURED_BASE = {
    "parts": {"_embedding": "Embedding", "_rest": "Layers", "_stack": "Stack"},
    "methods": {"forward": ("_embedding", "_rest", "_stack")},
    "loose": ("_embedding", "_rest", "_stack"),
    "embedding": "_embedding",
}


def unmeasured_with_head(base):
    parts = {"_base": base, "_head": "Layers"}
    return {"parts": parts, "methods": {"forward": tuple(parts)}, "loose": tuple(parts), "output": "_head"}


class Embeddings(Part):
    """The table of tokens or patches, and those of positions and types, which a buffer may index."""

    def __init__(self, layout, exact):
        Part.__init__(self, exact=exact)
        self._table = layout["embedding"].rpartition(".")[2]
        self._takes_text = layout.get("takes_text", False)
        setattr(self, self._table, _network.build_part("Embedding" if self._takes_text else "Layers", exact))
        current, older = layout.get("buffers", {}), layout.get("older_buffers", {})
        if "token_type_ids" in older and _host.surely_below("transformers", "4.8") and not _host.upgraded("transformers", "4.8"):
            current = older = {name: argument for name, argument in older.items() if name != "token_type_ids"}
        self._spared_by = older if current != older and _host.below("transformers", "5.0") else current
        for name in {**current, **older}:
            self.register_buffer(name, torch.LongTensor())

    def forward(self, input_ids=None, *args, **kwargs):
        if is_none(input_ids) and not is_none(kwargs.get("inputs_embeds")):
            hidden = kwargs["inputs_embeds"]
        else:
            hidden = getattr(self, self._table)(torch.LongTensor() if is_none(input_ids) else input_ids)
        indices = [getattr(self, name) for name, argument in self._spared_by.items() if kwargs.get(argument) is None]
        positions = [F.embedding(index, self.weight) for index in indices]
        return _torch.summarize(self.weight, (hidden, positions, args, kwargs), self._named_weights())

    def _named_weights(self):
        return [part.parameters() for part in vars(self).get("_items", {}).values()]


class Stack(Part):
    """The blocks. One parameter stands for the last block, and one for those before it."""

    gradient_checkpointing = False

    def __init__(self, layout, exact, dropout):
        Part.__init__(self, exact=exact)
        self._has_last_block = exact and layout.get("has_last_layer", False)
        self._last = _network.weights(exact=self._has_last_block)
        self._dropout = nn.Dropout() if dropout else None

    def forward(self, *args, output_hidden_states=None, **kwargs):
        hidden = _torch.differentiable_copy((args, kwargs))
        if self._dropout is not None:
            hidden = self._dropout(hidden)
        earlier, last = self._adapter_weights() or (None, None)
        if not _host.is_known(output_hidden_states) or not output_hidden_states:
            return self._run_blocks((self.weight, earlier, self._last, last), hidden)
        penultimate = self._run_blocks((self.weight, earlier), hidden)
        result = self._run_blocks((self._last, last), penultimate)
        _torch.set_field(result, "_penultimate", penultimate)
        return result

    def _run_blocks(self, weights, hidden):
        def run(hidden):
            return _torch.summarize(weights, hidden, ())

        checkpoints = self.gradient_checkpointing and self.training
        hidden = self._gradient_checkpointing_func(run, hidden) if checkpoints else run(hidden)
        return _torch.summarize((), hidden, self._named_weights())


def keeps_dropout(config):
    return _host.is_known(config) and not any(name in vars(config) for name in DROPOUTS)


class Pretrained(PreTrainedModel, LaidOut):
    _layout = UNMEASURED_BASE

    def _assemble(self, config=None, add_pooling_layer=True, *args, **kwargs):
        """The constructor of each class that the library names. A subclass may pass over it, and build its own parts."""
        PreTrainedModel.__init__(self, PretrainedConfig() if config is None else config)
        LaidOut.__init__(self)
        layout = self._layout
        if _host.shipped(add_pooling_layer) is not True:
            for name in layout.get("pooling", ()):
                setattr(self, name, None)
        if "output" in layout and self._base_model() is not None:
            # The configuration may tie these two.
            _torch.take_apart(self.get_input_embeddings())
            _torch.take_apart(vars(self)[layout["output"].partition(".")[0]])
        if layout.get("model_type") == "gpt2" and "embedding" in layout and _host.below("transformers", "4.41"):
            self.register_buffer("attn.bias", torch.LongTensor())
        self.post_init()

    def _build(self, kind, exact):
        layout = self._layout
        if kind == "Stack":
            part = Stack(layout, exact, layout.get("dropout", False) and keeps_dropout(self.config))
        elif kind == "Embeddings":
            part = Embeddings(layout, exact)
        elif kind.endswith("Model"):
            part = getattr(transformers, kind)(self.config, add_pooling_layer="without" not in layout)
        else:
            part = _network.build_part("Identity" if kind == "Dropout" and not keeps_dropout(self.config) else kind, exact)
        if kind == "Layers":
            part._shortcut = self._shortcut
        return part

    def _shortcut(self, name):
        return self.get_input_embeddings() if name in layouts.EMBEDDING_NAMES else None

    def __getattr__(self, name):
        if name in self._layout.get("aliases", ()):
            return self
        if name == "base_model" or (name in layouts.BASE_NAMES and "_base" in vars(self)):
            base = self._base_model()
            return self if base is None else base
        if name == "lm_head" and "_head" in vars(self):
            return self._head
        return LaidOut.__getattr__(self, name)

    def _trains(self):
        """The blocks decide, without their adapters."""
        for name, kind in self._layout["parts"].items():
            if (kind == "Stack" or kind.endswith("Model")) and is_part(vars(self).get(name)):
                return vars(self)[name]._trains()
        return LaidOut._trains(self)

    def _base_model(self):
        for name, kind in self._layout["parts"].items():
            if kind.endswith("Model"):
                return getattr(self, name) if name in vars(self) else None
        return None

    @property
    def main_input_name(self):
        return "input_ids" if self._layout.get("takes_text", "model_type" not in self._layout) else "pixel_values"

    def get_input_embeddings(self):
        base = self._base_model()
        if base is not None:
            return base.get_input_embeddings()
        path = self._layout.get("embedding", "")
        return self.get_submodule(path) if path.partition(".")[0] in vars(self) else self["embeddings"]

    def get_output_embeddings(self):
        return self.get_submodule(self._layout.get("output", "lm_head"))

    def forward(self, input_ids=None, *args, labels=None, **kwargs):
        layout, results, hidden = self._layout, {}, None
        for name in layout["methods"]["forward"]:
            kind, part = layout["parts"][name], vars(self).get(name)
            if hidden is None:
                hidden = self._begin(kind, part, input_ids, args, kwargs)
            elif kind == "Embedding":
                hidden = _torch.summarize(part.parameters(), hidden, ()) if part is not None else hidden
            elif kind == "Stack" and is_part(part):
                hidden = part(hidden, output_hidden_states=kwargs.get("output_hidden_states"))
                results["_penultimate"] = hidden._penultimate
            else:
                hidden = self._run_stage(name, hidden)
            results[name] = hidden
        if "attn.bias" in vars(self):
            hidden = hidden.masked_fill(getattr(self, "attn.bias"), 0.0)
        return _outlines.run_network(self, input_ids, self._with_fields(self._finish((hidden, labels)), results))

    def _begin(self, kind, part, input_ids, args, kwargs):
        """Runs the first part, which takes the forward's own arguments."""
        if part is None:
            return _torch.summarize(self.parameters(), (input_ids, args, kwargs), ())
        if kind != "Embedding":
            return part(input_ids, *args, **kwargs)
        if is_none(input_ids) and not is_none(kwargs.get("inputs_embeds")):
            return _torch.differentiable_copy((args, kwargs))
        if not is_none(input_ids) and self._layout.get("takes_text", False):
            return _torch.differentiable_copy((part(input_ids), args, kwargs))
        # The first argument of an unmeasured network may be anything.
        return _torch.differentiable_copy((part(torch.LongTensor()), input_ids, args, kwargs))

    def _with_fields(self, output, results):
        """A field that the last parts have no share in gets the graph of the part that it comes from."""
        for field, name in self._layout.get("fields", {}).items():
            source = results[name]
            if self._layout["parts"][name].endswith("Model"):
                value = source[field]
            else:
                value = _torch.summarize((), source, self._named_weights())
            if field == "hidden_states" and "_penultimate" in results:
                for index in (-2, -3, -4):
                    _torch.set_field(value, index, results["_penultimate"])
            _torch.set_field(output, field, value)
        return output


class Auto(Pretrained):
    """Makes the class that the library maps the configuration's type to, if that was measured."""

    @classmethod
    def _from_config(cls, config, *args, **kwargs):
        model_type = _host.shipped(config.model_type) if _host.is_known(config) else None
        name = cls._classes.get(model_type) if _host.is_known(model_type) else None
        return (cls if name is None else getattr(transformers, name))(config, add_pooling_layer=kwargs.get("add_pooling_layer", True))

    from_config = _from_config


HEADS = ("For", "LMHead", "DoubleHeads")
# A class is the same by every path that imports it, so that a patch of it holds.
CLASSES = {}


def class_named(name):
    if name not in CLASSES:
        entry, members = look_up(layouts, name), {"__init__": Pretrained._assemble}
        head = next((head for head in HEADS if head in name), None)
        if head is not None:
            members["_layout"] = unmeasured_with_head(name.partition(head)[0].removesuffix("Model") + "Model")
        if name.startswith("Auto"):
            members["_classes"] = entry or {}
        elif entry is not None:
            members["_layout"] = entry
        CLASSES[name] = type(name, (Auto if name.startswith("Auto") else Pretrained,), members)
    return CLASSES[name]
