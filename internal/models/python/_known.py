"""Tests of a value that may be unknown. None of them makes a guess."""

import _host


def is_a(value, kind):
    return _host.is_known(value) and isinstance(value, kind)


def is_none(value):
    return _host.is_known(value) and value is None


def is_given(value):
    return not _host.is_known(value) or value is not None


def surely(value, wanted):
    return _host.is_known(value) and value == wanted


def is_shipped_as(value, wanted):
    return surely(_host.shipped(value), wanted)


def is_shipped_on(option):
    option = _host.shipped(option)
    return _host.is_known(option) and bool(option)
