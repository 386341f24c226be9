"""An immutable dataclass that is compared by identity."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """A frozen dataclass that is equal only to itself, since its fields may be arrays.

    A `lazy` attribute still works: it is stored straight into the instance's `__dict__`.
    """
    return dataclass(frozen=True, eq=False, repr=False)(cls)
