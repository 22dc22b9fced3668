from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast


def tokenizer():
    words = Tokenizer(models.WordLevel({f"t{index}": index for index in range(16)}, "t0"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    return PreTrainedTokenizerFast(tokenizer_object=words, pad_token="t0", eos_token="t1", model_input_names=["input_ids", "attention_mask"])


def rows(**columns):
    return Dataset.from_dict({name: [text] * 32 for name, text in columns.items()})
