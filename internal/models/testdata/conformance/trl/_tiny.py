import torch
from transformers import LlamaConfig, LlamaForCausalLM

IDS = torch.ones(2, 4, dtype=torch.long)
QUIET = {"output_dir": "out", "use_cpu": True, "report_to": [], "save_strategy": "no", "disable_tqdm": True}


def config():
    return LlamaConfig(vocab_size=16, hidden_size=8, intermediate_size=8, num_hidden_layers=2, num_attention_heads=2, pad_token_id=0)


def language_model():
    return LlamaForCausalLM(config())
