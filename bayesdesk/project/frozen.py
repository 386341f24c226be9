"""The base of everything that a project holds."""

from msgspec import Struct


class Value(Struct, frozen=True, forbid_unknown_fields=True):
    pass
