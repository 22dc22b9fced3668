import torch


def tree_map(fn, node):
    if isinstance(node, dict):
        return {k: tree_map(fn, v) for k, v in node.items()}
    if isinstance(node, (list, tuple)):
        return type(node)(tree_map(fn, v) for v in node)
    return fn(node) if torch.is_tensor(node) else node
