from dataclasses import FrozenInstanceError

import pytest

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy


@frozen
class Square:
    side: float

    @lazy
    def corners(self):
        return [0, self.side]


def test_a_frozen_value_cannot_change_but_remembers_what_is_lazy():
    square = Square(2)
    with pytest.raises(FrozenInstanceError):
        square.side = 3
    assert square.corners is square.corners
    assert square != Square(2)
