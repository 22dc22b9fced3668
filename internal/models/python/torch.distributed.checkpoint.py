import _host
import _torch

__exports_inner__ = True


def _coordinate(name, process_group, no_dist):
    if _torch.is_initialized() and not no_dist:
        _torch.collective(name, (), "never", process_group)
    return _host.unknown()


def save(state_dict, *args, process_group=None, no_dist=False, use_collectives=True, **options):
    return _coordinate("the saving of a distributed checkpoint", process_group, no_dist or not use_collectives)


def load(state_dict, *args, process_group=None, no_dist=False, **options):
    return _coordinate("the loading of a distributed checkpoint", process_group, no_dist)


async_save = save_state_dict = save
load_state_dict = load
