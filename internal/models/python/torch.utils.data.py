import _host
import _torch


class Dataset:
    pass


class IterableDataset(Dataset):
    pass


class TensorDataset(Dataset):
    def __init__(self, *tensors):
        self.tensors = tensors

    def __getitem__(self, index):
        return tuple(tensor[index] for tensor in self.tensors)


class Sampler:
    def __init__(self, *args, **kwargs):
        pass


class DistributedSampler(Sampler):
    def __init__(self, dataset, num_replicas=None, rank=None, shuffle=True, seed=0, drop_last=False):
        self.dataset, self.shuffle, self.seed = dataset, shuffle, seed

    def set_epoch(self, epoch):
        self.epoch = epoch


class DataLoader:
    def __init__(self, dataset, batch_size=1, shuffle=None, sampler=None, batch_sampler=None, *args, **kwargs):
        self.dataset, self.batch_size, self.sampler, self.batch_sampler = dataset, batch_size, sampler, batch_sampler
        self._length = len(_host.unknown())

    def __len__(self):
        return self._length

    def __iter__(self):
        return _host.stream(self._batch, self._length)

    def _batch(self, index):
        # A data set is worth reading only if it holds tensors with a graph, which the batches then share.
        if _torch.holds_graph(self.dataset):
            return _torch.collate(self.dataset[index])
        return _torch.data(self.sampler is not None)
