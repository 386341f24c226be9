"""An ordinal analysis's part of the project file, and the edits that change its levels."""

from typing import ClassVar

from msgspec.structs import force_setattr, replace

from bayesdesk.analysis.ordered_scales import READY_MADE, OrderedScale, ScaleName, check_levels
from bayesdesk.errors import InputError
from bayesdesk.kinds.common.comparison import ARMS, Comparison
from bayesdesk.project.values import LEFT_OUT, Row, Value


class Missing(Value, frozen=True):
    treatment: int = 0
    control: int = 0


class OrdinalRow(Row, frozen=True, kw_only=True):
    treatment: tuple[int, ...] = ()  # patients at each level; empty is nobody
    control: tuple[int, ...] = ()
    missing: Missing = Missing()


class OrdinalAnalysis(Comparison, frozen=True, kw_only=True, tag="ordinal"):
    model_options: ClassVar[tuple[str, ...]] = ("order", "good_outcome")

    data: tuple[OrdinalRow, ...]
    future: None = None
    scale: ScaleName = "own"
    levels: tuple[str, ...] = ()  # from the best to the worst
    good: int = LEFT_OUT  # how many of them are a good outcome

    def __post_init__(self) -> None:
        """A file typed by hand may leave out what its scale or its data imply."""
        if not self.levels:
            size = max((len(getattr(row, arm)) for row in self.data for arm in ARMS), default=2)
            own = OrderedScale(tuple(str(level + 1) for level in range(size)))
            force_setattr(self, "levels", READY_MADE.get(self.scale, own).levels)
        if self.good is LEFT_OUT:
            force_setattr(self, "good", self.ordered_scale.good)

    @property
    def ordered_scale(self) -> OrderedScale:
        return READY_MADE.get(self.scale) or OrderedScale(self.levels)

    @property
    def best(self) -> str:
        return self.levels[0]

    @property
    def order(self) -> str:
        return "; ".join(self.levels)

    @property
    def good_outcome(self) -> str:
        return self.ordered_scale.span(0, self.good)


def with_scale(analysis: OrdinalAnalysis, scale: OrderedScale) -> OrdinalAnalysis:
    """Counts stay with their level's name. A name in the place of one that has gone renames it."""
    check_levels(scale.levels)
    old, new = analysis.levels, scale.levels
    sources = [old.index(name) if name in old else None for name in new]
    if len(old) == len(new):
        sources = [i if at is None and old[i] not in new else at for i, at in enumerate(sources)]
    for index in set(range(len(old))) - set(sources):
        if any(any(getattr(r, arm)[index : index + 1]) for r in analysis.data for arm in ARMS):
            message = f"There are patients at “{old[index]}”. Move or clear their counts first."
            raise InputError(message, "levels" if scale.name == "own" else "scale")

    def moved(counts: tuple[int, ...]) -> tuple[int, ...]:
        return counts and tuple(0 if at is None else counts[at] for at in sources)

    data = tuple(
        replace(row, treatment=moved(row.treatment), control=moved(row.control))
        for row in analysis.data
    )
    good = analysis.good if sources == list(range(len(old))) else scale.good
    if new == old[::-1]:  # the cut stays between the same two levels
        good = len(old) - analysis.good
    return replace(analysis, scale=scale.name, levels=new, good=scale.usual_good or good, data=data)
