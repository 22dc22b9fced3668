from torch.utils.data import DataLoader

DenseDataLoader = DataLoader
