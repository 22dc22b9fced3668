"""What a conformance program imports under the real libraries. internal/models/conformance_test.go is its twin for the models."""

import os

import torch
import torch.distributed as dist

PROCESSES = int(os.environ.get("WORLD_SIZE", "1"))
MARK = "@conformance"

_seen = 0


def log(*values: object) -> None:
    """Add a line to this rank's log, with the grad mode and autocast if they are not the defaults."""
    words = [str(value) for value in values]
    words += ["[no grad]"] * (not torch.is_grad_enabled()) + ["[autocast]"] * torch.is_autocast_enabled("cpu")
    os.write(1, f"\n{MARK} {os.environ.get('RANK', '0')} {' '.join(words)}\n".encode())


def communicated() -> bool:
    """Tell whether this rank has taken part in a collective since the previous call."""
    global _seen
    groups = dist.distributed_c10d._world.pg_map if dist.is_initialized() else ()
    before, _seen = _seen, sum(group._get_sequence_number_for_group() for group in groups)
    return _seen > before
