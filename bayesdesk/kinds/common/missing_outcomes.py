"""The Missing page: what the patients without an outcome could do to the answer.

Each supposition is answered by the analysis itself, with the supposed outcomes added to its data.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import msgspec
import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.pages import Listed, Pages
from bayesdesk.analysis.quantity import chance_of
from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.scene import Scene, column_for, rounding_for
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Figure, Heat, Label
from bayesdesk.kinds.common.comparison import ARMS, Arm, ComparisonKind
from bayesdesk.language.units import PERCENT, capitalised, count, probabilities, probability
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.numerics.arrays import Array

Fields = dict[str, Any]

_GRID = 6  # suppositions for each arm, at most
_LONGEST_NAME = 16  # letters of a quantity's name that the table has room for
_SPREAD = 2  # measurements have no worst case, so they are moved by this many SDs


@dataclass(frozen=True)
class _Group:
    """One arm (or everyone, if `arm` is empty), and what might be supposed of its missing."""

    arm: str
    missing: int
    # By a short name, from the lowest outcome to the highest: each stratum's figures, with the
    # supposed outcomes among them.
    supposed: dict[str, list[Fields]]
    axis: tuple[str, str]  # what the short names are, before "3 missing": in full, and briefly


def counted(scene: Scene, arms: Mapping[str, Array]) -> Pages:
    """`arms` gives a row of n, events and missing for each stratum."""
    if not any(totals[:, 2].any() for totals in arms.values()):
        return {}
    groups = []
    for arm, totals in arms.items():
        n, events, absent = totals.astype(int).T
        missing, supposed = int(absent.sum()), {}
        for k in np.linspace(0, missing, min(missing + 1, _GRID)).round().astype(int).tolist():
            shared_out = np.diff(np.round(absent.cumsum() * k / max(missing, 1)), prepend=0)
            rows = zip((events + shared_out).tolist(), (n + absent).tolist(), strict=True)
            supposed[count(k)] = [{"events": int(had), "n": size} for had, size in rows]
        groups.append(_Group(arm, missing, supposed, ("events among the", "events in")))
    return _pages(scene, groups, "Whatever their outcomes were")


def measured(
    scene: Scene,
    arms: Mapping[str, Sequence[tuple[Sample, float]]],
    stored: Callable[[Sample], Fields],
) -> Pages:
    """`arms` gives, for each stratum, what was measured and how many are missing."""
    known_sd = getattr(scene.analysis, "known_sd", None)
    groups = []
    for arm, strata in arms.items():
        df = sum(sample.df for sample, _ in strata)
        if not (df or known_sd) or not any(sample.n for sample, _ in strata):
            return {}
        sd = known_sd or math.sqrt(sum(sample.squares for sample, _ in strata) / df)
        missing = int(sum(absent for _, absent in strata))
        supposed = {
            f"{shift:+g}".replace("-", "−") if shift else "0": [
                stored(_with_shifted(sample, absent, shift * sd, sd)) for sample, absent in strata
            ]
            for shift in (np.linspace(-_SPREAD, _SPREAD, 5).tolist() if missing else [0])
        }
        groups.append(_Group(arm, missing, supposed, ("SDs added to the", "SDs off in")))
    return _pages(scene, groups, f"If they averaged within {_SPREAD} SDs of the others")


def _with_shifted(sample: Sample, missing: float, shift: float, sd: float) -> Sample:
    """With the missing, as a sample whose mean is `shift` from the others'."""
    if not (sample.n and missing):
        return sample
    n = sample.n + missing
    more = (missing - 1) * sd**2 + sample.n * missing / n * shift**2
    return Sample(n, sample.mean + shift * missing / n, sample.squares + more)


def ordered(scene: Scene, table: Array, absent: Sequence[float]) -> Pages:
    """`table` has each arm's counts, best first. The missing go to the two ends of the scale."""
    groups = []
    for arm, counts, missing in zip(ARMS, table.astype(int), map(int, absent), strict=True):
        supposed: dict[str, list[Any]] = {}
        for k in np.linspace(0, missing, min(missing + 1, _GRID)).round().astype(int).tolist():
            supposed[count(k)] = [(counts + np.r_[k, 0 * counts[2:], missing - k]).tolist()]
        groups.append(_Group(arm, missing, supposed, ("at the best level, of the", "best of")))
    return _pages(scene, groups, "Whatever their outcomes were")


def tested(scene: Scene, table: Sequence[float]) -> Pages:
    """`table` is tp, fn, fp, tn and missing. The extremes put all the missing in one cell."""
    *counts, missing = map(int, table)
    known = dict(zip(("tp", "fn", "fp", "tn"), counts, strict=True))
    supposed = {cell: [known | {cell: known[cell] + missing}] for cell in known}
    group = _Group("", missing, supposed, ("", ""))
    return _pages(scene, [group], "If they all belonged in one cell of the table")


def _pages(scene: Scene, groups: list[_Group], condition: str) -> Pages:
    if not any(group.missing for group in groups):
        return {}
    return {"missing": Listed("Missing", lambda: _page(scene, groups, condition), "check")}


def _suppose(scene: Scene, groups: list[_Group], *supposed: list[Fields]) -> Summary | None:
    def row(number: int, parts: Sequence[Fields]) -> Any:
        arms = {group.arm: part for group, part in zip(groups, parts, strict=True)}
        fields = arms.get("", arms) | {"label": f"Stratum {number}"}
        return msgspec.convert(fields, type(scene.kind.blank_row()))

    data = tuple(row(*each) for each in enumerate(zip(*supposed, strict=True)))
    options = {"strata": "rows"} if len(data) > 1 else {}
    kind = type(scene.kind)(replace(scene.analysis, data=data, **options))
    return PriorResult(kind, scene.prior.prior, None).summary(scene.name, len(data))


def _page(scene: Scene, groups: list[_Group], condition: str) -> Page:
    options = [list(group.supposed.values()) for group in groups]
    corners: list[tuple[list[Fields], ...]]
    if len(groups) == 1:
        corners = [(each,) for each in options[0]]
    else:
        corners = [(options[0][i], options[1][j]) for i in (0, -1) for j in (0, -1)]
    found = [s for corner in corners if (s := _suppose(scene, groups, *corner))]
    if scene.after is None or len(found) < len(corners):
        return Page(text="There is no answer yet.")
    low, *_, high = sorted(found, key=lambda summary: summary.median)
    names = {"better": ("Worst case", "Best case"), "worse": ("Best case", "Worst case")}
    what = scene.quantity.phrase.removeprefix("the ")
    what = what if len(what) <= _LONGEST_NAME else "estimate"
    lowest, highest = names.get(scene.quantity.higher_is, (f"Lowest {what}", f"Highest {what}"))
    table = _cases(scene, {lowest: low, "As observed": scene.after, highest: high})
    missing = sum(group.missing for group in groups)
    who = "1 patient has" if missing == 1 else f"{count(missing)} patients have"
    note = f"{who} no known outcome. The answer above leaves them out."
    write = rounding_for(scene.after, scene.quantity)
    span = write.span(low.median, high.median, "and")
    same = write(low.median) == write(high.median)
    where = f"stay at {write(low.median)}" if same else f"lie between {span}"
    text = f"{condition}, the estimate of {scene.quantity.phrase} would {where}."
    if len(groups) == 1 or not scene.claims:
        return Page(text=text, table=table, note=note)
    chances = np.array(
        [[_chance(scene, _suppose(scene, groups, a, b)) for a in options[0]] for b in options[1]]
    )
    note = f"{who} no known outcome. Each cell is one supposition about what happened."
    if not groups[0].missing:  # a single line of cells lies across the page
        groups, chances = groups[::-1], chances.T
    return Page(_grid(scene, groups, chances), _verdict(scene, chances), table, note=note)


def _chance(scene: Scene, summary: Summary | None) -> float:
    return chance_of(scene.claims[0], summary) if summary else math.nan


def _cases(scene: Scene, cases: dict[str, Summary]) -> Table:
    rows, writes = [], column_for(cases.values(), scene.quantity)
    columns = [
        probabilities([chance_of(claim, each) for each in cases.values()], (), scene.levels)
        for claim in scene.claims[:1]
    ]
    for row, (name, summary) in enumerate(cases.items()):
        write, chances = writes[row], [column[row] for column in columns]
        interval = scene.interval(summary, write, brief=True)
        rows.append((name, write.short(summary.median), interval, *chances))
    captions = [capitalised(claim.caption) for claim in scene.claims[:1]]
    if scene.quantity.contrast:  # the text beside the table says of what
        captions = ["Probability"]
    return Table(("", "Median", f"{scene.level} interval", *captions), tuple(rows), chosen=1)


def _verdict(scene: Scene, chances: Array) -> str:
    passing, level = chances > scene.analysis.level, PERCENT.exact(scene.analysis.level)
    claim = f"The probability that {scene.claims[0].words}"
    if passing.all():
        return f"{claim} stays above {level} in every case shown."
    if not passing.any():
        highest = probability(float(chances.max()))
        return f"{claim} stays below {level} in every case shown: at most {highest}."
    return f"{claim} passes {level} in some cases only: the missing could tip the verdict."


def _grid(scene: Scene, groups: list[_Group], chances: Array) -> Figure:
    """The tipping-point grid: a cell for each pair of suppositions, darker where it convinces."""
    axes = []
    assert isinstance(scene.kind, ComparisonKind)
    for upright, group in enumerate(groups):  # the upright axis has less room
        name = scene.kind.arm_title(cast(Arm, group.arm))
        ticks = tuple((float(i), text) for i, text in enumerate(group.supposed))
        label = f"{name}: {group.axis[upright]} {count(group.missing)} missing"
        axes.append(
            Axis(label, -0.5, len(ticks) - 0.5, ticks) if group.missing else Axis("", -0.5, 0.5)
        )
    shade = np.where(chances > scene.analysis.level, 0.4, 0.16 * chances**3)
    labels = tuple(
        Label("posterior", probability(p), float(x), y - 0.3)
        for (y, x), p in np.ndenumerate(chances)
    )
    description = f"The probability that {scene.claims[0].words}, by the outcomes of the missing"
    return Figure(description, axes[0], axes[1], labels=labels, heat=Heat(shade, smooth=False))
