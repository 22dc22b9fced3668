import _torch


class raises:
    """A failure that a test expects is no finding."""

    def __init__(self, *args, **kwargs):
        pass

    def __enter__(self):
        _torch.expect_failure(1)

    def __exit__(self, *exception):
        _torch.expect_failure(-1)


def never_run(*args, **kwargs):
    return never_run


class mark:
    skip = xfail = never_run
