import torch


class DataLoader(torch.utils.data.DataLoader):
    _collates = False


DenseDataLoader = DataLoader
