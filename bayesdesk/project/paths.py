"""Reading and replacing a value deep inside a frozen project."""

from typing import Any, TypeVar

from msgspec.structs import replace

from bayesdesk.errors import InputError, Place

T = TypeVar("T")


def get(tree: Any, place: Place) -> Any:
    """The value at `place`, or None if there is nothing there."""
    for step in place:
        if tree is None:
            return None
        if isinstance(step, int):
            tree = tree[step] if step < len(tree) else None
        else:
            tree = tree.get(step) if isinstance(tree, dict) else getattr(tree, step)
    return tree


def put(tree: T, place: Place, value: Any) -> T:
    """A copy with `value` at `place`. In a list, None removes and an index past the end adds."""
    return _put(tree, place, value)


def _put(tree: Any, place: Place, value: Any) -> Any:
    if not place:
        return value
    step = place[0]
    if tree is None and isinstance(step, str):  # typed on a page that has yet to catch up
        raise InputError("What it belonged to has been removed.")
    inner = _put(get(tree, (step,)), place[1:], value)
    if isinstance(step, int):
        items = tree or ()
        return items[:step] + (() if inner is None else (inner,)) + items[step + 1 :]
    return {**tree, step: inner} if isinstance(tree, dict) else replace(tree, **{step: inner})


def spell(place: Place) -> str:
    """A place as it is written in messages about a file: analyses[0].data[2].events."""
    text = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
    return text.removeprefix(".")
