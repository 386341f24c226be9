"""The timeline: the answer after each row, for every prior."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdesk.analysis.result import Checkpoint
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.sheets import spec_of
from bayesdesk.figures.axes import Axis, date_axis, number_axis
from bayesdesk.figures.figure import Area, Curve, Figure, Note, Rule
from bayesdesk.figures.palettes import prior_ink
from bayesdesk.frozen import frozen
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import (
    PERCENT,
    PLAIN,
    Rounding,
    capitalised,
    count,
    probabilities,
    probability,
    together,
)
from bayesdesk.project.values import Analysis, Row, View
from bayesdesk.stats.distributions.summary import Track
from bayesdesk.stats.numerics.arrays import Array, quiet

_LAST_DAY = 3_000_000  # in the year 8214; a calendar stops soon after
_MOST_DOTS = 40
_MOST_NAMED = 20
_WIDEST_BAND = 5  # times the last; chosen by eye on the worked examples


@frozen
class Timeline:
    figure: Figure | None
    note: str = ""  # why there is no figure, or why it is not the one asked for
    positions: Array | None = None  # along the x axis, of each number of rows from 0

    def moment_at(self, x: float) -> int:
        """The number of rows seen at the step nearest to x."""
        assert self.positions is not None
        distances = np.abs(self.positions - x)
        return int(len(distances) - 1 - distances[::-1].argmin())


class OwnTimeline:
    """The capability of a further view of the timeline, for the window."""

    timeline_title = ""
    needs_no_rows = False  # its steps are its own, so it is the one on show while there are no data

    def shows_own(self, analysis: Analysis, view: View) -> bool:
        is_only = self.needs_no_rows and not analysis.data
        return bool(self.timeline_title) and (view.timeline_shows == "own" or is_only)

    def timeline(self, scene: Scene) -> Timeline:
        raise NotImplementedError


def posterior_timeline(scene: Scene, checkpoint: Checkpoint) -> Timeline:
    if not scene.analysis.data:
        return Timeline(None, "Each row of data will be a step here, from the prior to today.")
    contrast = scene.quantity.contrast
    thresholds = scene.kind.thresholds(scene.name) + ((contrast.neutral,) if contrast else ())
    chances = scene.view.timeline_shows == "probability"
    if chances and not scene.claims:
        return Timeline(None, "Give a threshold under Question to follow its probability here.")
    x_axis, positions, note = timeline_axis(scene, named=True)
    steps = [0, *scene.prior.steps]
    x = positions[steps]
    tracks = [prior.track(scene.name, checkpoint) for prior in scene.result.priors]
    chosen = tracks[scene.index]
    if np.isnan(chosen.quantiles).all():
        return Timeline(None, "There is no answer yet to follow.")

    values = [_chances(track, scene) if chances else track.quantiles[:, 1] for track in tracks]
    areas, curves, rules = [], prior_lines(scene, x, values), []
    if chances:
        finals = probabilities([float(y[-1]) for y in values], (), scene.levels)
        ticks = tuple((p, PERCENT.exact(p)) for p in (0, 0.5, 1))
        y_axis = Axis(capitalised(scene.claims[0].caption), -0.04, 1.04, ticks)
    else:
        ends = [track.quantiles[-1].tolist() for track in tracks]
        writes = together([scene.quantity.rounding(low, high) for low, _, high in ends])
        finals = [write.short(end[1]) for write, end in zip(writes, ends, strict=True)]
        y_axis = _estimate_axis(scene, [*tracks, chosen], thresholds)
        known = np.isfinite(chosen.quantiles[:, 1])
        low, _, high = chosen.quantiles[known].T
        areas.append(
            Area(
                "posterior",
                np.append(x[known], x[known][::-1]),
                np.append(low, high[::-1]),
                0.14,
            )
        )
        if known.sum() == 1:  # one step has no band, so its interval is a line
            curves.append(Curve("posterior", x[known].repeat(2), np.append(low, high)))
        rules = [Rule(value, upright=False) for value in thresholds]
    if scene.moment is not None:
        rules.append(Rule(float(positions[scene.moment]), strong=True))

    def read_out(at: float) -> str:
        step = int(len(x) - 1 - np.abs(x - at)[::-1].argmin())
        when = capitalised(scene.step_name(steps[step])) if step else "Prior"
        low, median, high = chosen.quantiles[step].tolist()
        if np.isnan(median):
            return f"{when}: no answer yet"
        if chances:
            return f"{when}: {probability(_chances(chosen, scene)[step])}"
        write = Rounding(scene.quantity.unit, low, high)
        return f"{when}: {write.short(median)} ({write.short_span(low, high)})"

    when = "as follow-up went on" if scene.clock else "after each row of data"
    description = f"{scene.quantity.label} {when}"
    marks = tuple(areas), tuple(curves), (), tuple(rules)
    figure = Figure(description, x_axis, y_axis, *marks, (), read_out)
    return Timeline(with_line_ends(figure, scene, values, finals), note, positions)


def prior_lines(scene: Scene, x: Array, values: Sequence[Array]) -> list[Curve]:
    """A line for each prior, from its values at each step. The chosen one's is last, so on top."""
    curves = []
    for index in sorted(range(len(values)), key=lambda index: index == scene.index):
        y, faint = values[index], index != scene.index
        known, dots = np.isfinite(y), not faint and len(x) <= _MOST_DOTS
        ink = prior_ink(index)
        curves.append(Curve("posterior", x[known], y[known], faint, dots=dots, ink=ink))
        if known[0] and not faint:
            curves.append(Curve("prior", x[:1], y[:1], dots=True))
    return curves


def with_line_ends(
    figure: Figure, scene: Scene, values: Sequence[Array], finals: Sequence[str]
) -> Figure:
    """With each prior's final figure and name; or, in a low plot, the chosen one's and a range."""
    names = [shortened(prior.name) * (len(values) > 1) for prior in scene.analysis.priors]
    notes = [
        Note(float(y[-1]), (final, name), prior_ink(index), index == scene.index)
        for index, (y, final, name) in enumerate(zip(values, finals, names, strict=True))
        if np.isfinite(y[-1])
    ]
    fewer = [note for note in notes if note.chosen]
    if others := sorted(note for note in notes if not note.chosen):
        low, high = others[0], others[-1]
        span = " to ".join(dict.fromkeys([low.cells[0], high.cells[0]]))
        fewer.append(Note((low.y + high.y) / 2, (span, "Others")))
    return replace(figure, line_notes=tuple(notes), fewer_notes=tuple(fewer), ink=scene.ink)


def _chances(track: Track, scene: Scene) -> Array:
    """The probability that the answer leads with."""
    claim, marks = scene.claims[0], scene.kind.marks(scene.name)
    columns = [marks.index(end) for end in claim.ends]
    return claim.probability(track.below[:, columns], track.above[:, columns])


def timeline_axis(scene: Scene, named: bool = False) -> tuple[Axis, Array, str]:
    """The axis, where each number of rows is along it, and why it is not the one asked for.

    If `named`, a few steps go by their rows' labels and dates, which may identify patients.
    """
    axis, positions, note = _numbered_axis(scene)
    rows = scene.analysis.data
    if not named:
        return axis, positions, note
    names = [_step_name(row) for row in rows[: _MOST_NAMED + 1]]
    counted = axis.label.partition(",")[0] if positions[0] == 0 else ""  # a date is not a count
    if scene.clock and positions is scene.clock.elapsed:
        counted = scene.clock.unit
    if len(names) <= _MOST_NAMED and all(names) and not scene.clock:
        ticks = tuple(zip(positions.tolist(), ["Before any data", *names], strict=True))
        total = count(positions[-1]) if positions[-1] >= 10 else PLAIN.number(positions[-1], 3)
        label = f"{counted}: {total} in all" if counted else axis.label
        return replace(axis, label=label, ticks=ticks, named=True), positions, note
    if counted:  # a strip has no room for the axis's own name
        axis = replace(axis, ticks=((0, f"0 {counted.lower()}"), *axis.ticks[1:]))
    return axis, positions, note


def _step_name(row: Row) -> str:
    date = "" if row.date and row.date in row.label else row.date
    return ", ".join(filter(None, [shortened(row.label), date]))


def _numbered_axis(scene: Scene) -> tuple[Axis, Array, str]:
    by, note, clock = scene.view.timeline_by, "", scene.clock
    if clock and by == "date" and (days := clock.days) is not None and days[-1] < _LAST_DAY:
        return _padded(date_axis(int(days[0]), int(days[-1]))), days, ""
    if clock and by != "row":
        last = float(clock.elapsed[-1])
        axis = number_axis(clock.label, 0, last, PLAIN, (0, last or 1), ticks=6)
        return _padded(axis), clock.elapsed, ""
    if by == "date":
        days = scene.kind.days
        if np.isnan(days).any():
            note = f"Row {np.isnan(days).argmax() + 1:,} has no date."
        elif (np.diff(days) < 0).any():
            note = "The rows are not in date order: Data → Sort by Date."
        else:  # the prior stands a little before the first date
            start = max(days[0] - max((days[-1] - days[0]) // 25, 1), 1)
            return _padded(date_axis(int(start), int(days[-1]))), np.append(start, days), ""
    positions = scene.kind.running[:, 0]
    if by == "row" or positions[-1] == 0:
        label, positions = (
            "Patients whose follow-up had ended" if clock else "Rows",
            np.arange(scene.result.rows + 1.0),
        )
    else:
        label = scene.kind.size_label
        if not spec_of(scene.kind).row_type.in_sequence:  # it may not be that of recruitment
            label += ", in the order of the rows"
    end = float(positions[-1])
    axis = number_axis(label, 0, end, PLAIN, (0, end), ticks=5, least_step=1 if end >= 1 else 0)
    return _padded(axis), positions, note


def _padded(axis: Axis) -> Axis:
    """With room for the dots at both ends."""
    low, high = axis.value(np.array([-0.025, 1.025])).tolist()
    return Axis(axis.label, low, high, axis.ticks, axis.log)


@quiet
def _estimate_axis(scene: Scene, tracks: list[Track], thresholds: tuple[float, ...]) -> Axis:
    # A vague start would squash all that follows, so a band far wider than the last runs off.
    bands, is_ratio = tracks[-1].quantiles, scene.quantity.unit.ratio
    z = np.log(bands) if is_ratio else bands
    widths = np.ptp(z, axis=1)
    fitting = bands[~(widths > _WIDEST_BAND * widths[-1])]
    cut = z.clip(z[-1, 0] - widths[-1] / 2, z[-1, 2] + widths[-1] / 2)  # to show it narrowing
    shown = np.append(fitting, np.exp(cut) if is_ratio else cut)
    values = np.concatenate([shown, *(track.quantiles[:, 1] for track in tracks)])
    if scene.view.zoom:
        values = tracks[-1].quantiles[len(tracks[-1].quantiles) // 3 :].ravel()
    else:
        values = np.append(values, thresholds)
    values = np.clip(values[np.isfinite(values)], -1e150, 1e150)
    quantity = scene.quantity
    unit = replace(quantity.unit, suffix=quantity.unit.symbol)  # there is no room for words
    bounds = quantity.scale.lower, quantity.scale.upper
    low, high = (values.min(), values.max()) if len(values) else (0.1, 1)
    return _padded(number_axis(quantity.short or quantity.label, low, high, unit, bounds, ticks=4))
