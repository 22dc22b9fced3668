import _host


class Enum:
    """Members are their own values, so that they compare with the strings in a configuration."""

    def __new__(cls, value):
        return value


IntEnum = StrEnum = Enum


def auto():
    return object()


Flag = _host.unknown()
