import numpy as np
import torch
from _show import show
from conformance import log
from torch.utils.data import DataLoader, Dataset, TensorDataset, random_split


class Rows(Dataset):
    def __init__(self):
        self.rows = np.zeros((8, 3))

    def __len__(self):
        return 8

    def __getitem__(self, index):
        return {"row": self.rows[index], "pair": (torch.ones(2, 5), index), "weight": 0.5, "name": "row"}


batch = next(iter(DataLoader(Rows(), batch_size=4)))
log("structure", *batch, isinstance(batch["pair"], list))
show("array", batch["row"], 1)
show("tensor", batch["pair"][0], 1)
show("integer", batch["pair"][1], 1)
show("float", batch["weight"], 1)

pairs = TensorDataset(torch.ones(8, 3), torch.zeros(8, dtype=torch.int64))
inputs, targets = next(iter(DataLoader(random_split(pairs, [6, 2])[0])))
show("alone", inputs)
show("alone", targets)

pairs_in_fours = DataLoader(pairs, batch_size=4).__iter__()
show("by its methods", pairs_in_fours.__next__()[0], 1)
