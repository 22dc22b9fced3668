import numpy as np
import torch
from _show import show, show_rank

grid = np.zeros((4, 6))
narrow = np.ones((4, 6), dtype=np.float32)
counts = np.arange(6)
for name, array in {
    "zeros": grid,
    "ones": narrow,
    "arange": counts,
    "full": np.full((2, 3), 7),
    "like": np.ones_like(narrow),
    "list": np.array([[1, 2.5], [3, 4]]),
    "named dtype": np.asarray([1, 2], dtype="float32"),
    "builtin dtype": counts.astype(float),
    "astype": grid.astype(np.uint8),
    "linspace": np.sin(np.linspace(0, 1, 5)),
    "root of integers": np.sqrt(counts),
    "randn": np.random.randn(2, 3),
    "normal": np.random.normal(0, 1, (3, 2)),
    "randint": np.random.randint(0, 5, size=4),
    "number": narrow * 0.5 + 1,
    "division": counts / 2,
    "integers and floats": counts * 0.5,
    "two widths": narrow + grid,
    "broadcast": grid - counts,
    "negated": -narrow,
    "row": grid[1],
    "slices": grid[1:, None, :2],
    "stack": np.stack([narrow, narrow], axis=-1),
    "expand_dims": np.expand_dims(counts, 0),
    "reshape": grid.reshape(2, 12),
    "transpose": np.zeros((2, 3, 4)).transpose(0, 2, 1),
    "transpose of two": grid.transpose(0, 1),
    "flatten": grid.flatten(),
    "numpy": torch.ones(2, 5).numpy().copy(),
}.items():
    show(name, torch.from_numpy(array))

narrow /= grid + 1
show("in place", torch.tensor(narrow))
show("list of arrays", torch.as_tensor(np.array([counts, counts])))
show_rank("eye", torch.tensor(np.eye(3)))
