import _host
import _torch
from _known import is_none, is_shipped_on
from torch.utils.data._utils.collate import default_collate

__exports_inner__ = True


class Dataset:
    pass


class IterableDataset(Dataset):
    pass


class TensorDataset(Dataset):
    def __init__(self, *tensors):
        self.tensors = tensors

    def __getitem__(self, index):
        return tuple(tensor[index] for tensor in self.tensors)


class Subset(Dataset):
    def __init__(self, dataset, indices):
        self.dataset, self.indices = dataset, indices

    def __getitem__(self, index):
        return self.dataset[index]


def random_split(dataset, lengths, generator=None):
    return [Subset(dataset, _host.unknown()) for _ in lengths]


class Sampler:
    def __init__(self, *args, **kwargs):
        pass


class BatchSampler(Sampler):
    def __init__(self, sampler, batch_size=None, drop_last=False):
        self.sampler, self.batch_size = sampler, batch_size


class DistributedSampler(Sampler):
    _made_at = _epoch_set_at = None

    def __init__(self, dataset, num_replicas=None, rank=None, shuffle=True, seed=0, drop_last=False):
        self.dataset, self.shuffle, self.seed, self.epoch = dataset, shuffle, seed, 0
        self._made_at = _torch.here()

    def set_epoch(self, epoch):
        self.epoch, self._epoch_set_at = _torch.constant_or_unknown(epoch), _torch.here()

    def __iter__(self):
        return _host.unknown()


def begin_pass(sampler):
    """Tells the rules of a pass in the order that DistributedSampler itself draws."""
    if not _host.is_known(sampler):
        return None
    if type(sampler) is BatchSampler:
        return begin_pass(sampler.sampler)
    is_standard = isinstance(sampler, DistributedSampler) and type(sampler).__iter__ is DistributedSampler.__iter__
    if is_standard and _host.is_known(sampler.shuffle) and sampler.shuffle:
        return _torch.shuffle(sampler._made_at, sampler._epoch_set_at, sampler.dataset, sampler.seed, sampler.epoch)
    return None


class DataLoader:
    # A framework that has prepared the loader gives each rank its own batches, and sets the epoch.
    _prepared = False
    _device = None
    # Whether its batches are those of PyTorch's own collation.
    _collates = True

    def __init__(
        self,
        dataset,
        batch_size=1,
        shuffle=None,
        sampler=None,
        batch_sampler=None,
        num_workers=0,
        collate_fn=None,
        pin_memory=False,
        drop_last=False,
        *args,
        **kwargs,
    ):
        self.collate_fn, self.drop_last = collate_fn, drop_last
        # Neither pinning nor a forked worker takes a tensor on a GPU.
        self._on_cpu = is_shipped_on(pin_memory) or (is_shipped_on(num_workers) and _torch.forks_workers())
        self.dataset, self.batch_size, self.sampler, self.batch_sampler = dataset, batch_size, sampler, batch_sampler
        self._length = 1 if _torch.is_full_batch(batch_size, dataset) else len(_host.unknown())

    def __len__(self):
        return self._length

    def __iter__(self):
        order = None if self._prepared else begin_pass(self.sampler) or begin_pass(self.batch_sampler)
        return _host.stream(lambda index: self._place(_torch.note_batch(order, self._batch(index))), self._length)

    def _place(self, batch):
        return batch if self._device is None else _move(batch, self._device)

    def _batch(self, index):
        # A data set is worth reading only if it holds tensors with a graph, which the batches then share.
        if _torch.holds_graph(self.dataset):
            item = self.dataset[index]
            return _torch.collate(item) if self.collate_fn is None else self.collate_fn([item])
        per_rank = self._prepared or self.sampler is not None or self.batch_sampler is not None
        if not self._collates or not is_none(self.collate_fn) or is_none(self.batch_size):
            return _torch.batch(per_rank)
        size = self.batch_size if is_none(self.batch_sampler) else _host.unknown()
        keeps_last = not self._prepared and is_none(self.sampler) and _host.is_known(self.drop_last) and self.drop_last is False
        return _torch.load(per_rank, self.dataset, size, index if keeps_last else None, self._on_cpu)


def _prepare(loader, device=None):
    if _host.is_known(loader) and isinstance(loader, DataLoader):
        loader._prepared, loader._device = True, device
    return loader


def _map_tensors(function, data):
    """Applies the function to the tensors in plain containers, and to the unknowns there."""
    if not _host.is_known(data):
        return function(data)
    if type(data) is dict:
        return {key: _map_tensors(function, item) for key, item in data.items()}
    if type(data) in (list, tuple):
        return type(data)([_map_tensors(function, item) for item in data])
    return data


def _move(data, device):
    if _host.defines(data, "to"):
        return data.to(device)
    return _torch.relocate(_map_tensors(lambda tensor: tensor.to(device), data), device, None)
