"""What is concluded of each group, and where along the slider each conclusion tips."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from scipy import special

from bayesdesk.analysis.scene import Scene
from bayesdesk.kinds.groups.model import MANY, Between, GroupsModel, GroupsPosterior
from bayesdesk.kinds.groups.rows import Group, by_factor
from bayesdesk.progress import share
from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import UNIT

if TYPE_CHECKING:
    from bayesdesk.stats.models.hierarchical.ranking import Ranking

# That the claim of `Findings.chances` is true, or false; or that the claim of `beside` is true.
Conclusion = Literal["claim", "opposite", "beside"]

_CONCLUSIONS: dict[str, tuple[Conclusion, ...]] = {
    "wards": ("claim", "opposite"),
    "subgroups": ("beside", "claim"),
    "baskets": ("claim",),
    "arms": ("beside", "claim"),
}
# Even steps in arcsin √w: conclusions move fastest near the ends.
_SETTINGS = (0, 0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.98, 1)


@dataclass(frozen=True, eq=False)
class Findings:
    """An entry for each of `groups` in every array."""

    groups: list[Group]
    quantiles: Array  # the lower end of the equal-tailed interval, the median, and the upper end
    alike: Array
    typical: float  # the median of those medians
    bars: Array  # what each is judged against
    # That a ward is worse than its bar, a basket better, a subgroup helped, or an arm better than
    # the control by the margin. Until she says which way is better: that it is higher.
    chances: Array
    # Likewise for a ward against the typical; or that an arm is best; or, for the higher subgroup
    # of the furthest pair alone, that its effect is above the lower one's.
    beside: Array

    def of(self, conclusion: Conclusion) -> Array:
        if conclusion == "beside":
            return self.beside
        return self.chances if conclusion == "claim" else 1 - self.chances

    def towards(self, other: "Findings", part: float) -> "Findings":
        """The straight line from these to the other, at this part of the way."""
        keys = "quantiles", "alike", "typical", "bars", "chances", "beside"
        mixed = {key: (1 - part) * getattr(self, key) + part * getattr(other, key) for key in keys}
        return replace(self, **mixed)


class Tip(NamedTuple):
    """A conclusion that holds at some settings of the slider, and not at others."""

    group: Group
    conclusion: Conclusion
    setting: float  # the nearest to hers at which it changes
    holds_below: bool


def watches_higher(kind: GroupsModel) -> bool:
    """Whether `Findings.chances` are of higher values."""
    if kind.sort == "subgroups":
        return bool(kind.plain.watched_side)
    return kind.higher_is() != ("better" if kind.sort == "wards" else "worse")


def exact_posterior(scene: Scene) -> GroupsPosterior:
    posterior = scene.prior.after(scene.stop)
    posterior = posterior.nearest if isinstance(posterior, Between) else posterior
    assert isinstance(posterior, GroupsPosterior)
    return posterior


def findings(kind: GroupsModel, scene: Scene) -> Findings | None:
    """None without an answer, or without a group that has data."""
    posterior = scene.prior.after(scene.stop)
    if posterior.problem or not exact_posterior(scene).fitted:
        return None
    if isinstance(posterior, Between):
        first, second = (_findings(kind, end) for end in posterior.ends)
        return first.towards(second, posterior.share)
    return _findings(kind, exact_posterior(scene))


def _findings(kind: GroupsModel, posterior: GroupsPosterior) -> Findings:
    key = kind.analysis.level, *kind.analysis.thresholds.items()
    if key not in posterior.found:
        posterior.found[key] = _conclude(kind, posterior)
    return posterior.found[key]


def ranking(posterior: GroupsPosterior, factor: str) -> "tuple[list[Group], Ranking]":
    """A factor's groups, in the order of their Ranking. Some must have data."""
    from bayesdesk.stats.models.hierarchical.ranking import Ranking

    blanks = [group for group in by_factor(posterior.groups)[factor] if not group.has_data]
    return posterior.fitted[factor] + blanks, Ranking(posterior.fit(factor), len(blanks))


def chances_of_best(posterior: GroupsPosterior, highest: bool) -> dict[int, float]:
    """By row, among the groups of the same factor."""
    if ("best", highest) not in posterior.found:
        found: dict[int, float] = {}
        for factor in posterior.fitted:
            groups, ranked = ranking(posterior, factor)
            found |= zip((group.row for group in groups), ranked.best(highest), strict=True)
        posterior.found["best", highest] = found
    return posterior.found["best", highest]


def furthest_pair(groups: list[Group]) -> tuple[int, int]:
    """The places of the lower and the higher of the two estimates that are most SEs apart."""
    estimates, errors = np.array([(group.estimate, group.se) for group in groups]).T
    gaps = (estimates - estimates[:, None]) / np.hypot(errors, errors[:, None])
    np.fill_diagonal(gaps, -1)
    return divmod(int(gaps.argmax()), len(groups))


def _conclude(kind: GroupsModel, posterior: GroupsPosterior) -> Findings:
    groups = [group for some in posterior.fitted.values() for group in some]
    fits, higher = list(map(posterior.fit, posterior.fitted)), watches_higher(kind)
    tail = (1 - kind.analysis.level) / 2
    quantiles = np.vstack([fit.quantiles(np.array([tail, 0.5, 1 - tail])) for fit in fits])
    typical, ends = (
        float(np.median(quantiles[:, 1])),
        np.cumsum([*map(len, posterior.fitted.values())]),
    )

    def beyond(bars: Array) -> Array:
        pieces = zip(fits, np.split(bars, ends[:-1]), strict=True)
        below = np.concatenate([fit.below(some) for fit, some in pieces])
        return 1 - below if higher else below

    usual = typical if kind.standard is None else kind.standard
    bars = np.array([(*kind.thresholds(group.quantity), usual)[0] for group in groups])
    if contrast := kind.plain.contrast:
        bars, beside = np.full(len(groups), contrast.neutral), _pair(posterior, groups)
    else:
        beside = beyond(np.full(len(groups), typical))
    chances = beyond(bars)
    if kind.sort == "arms":
        best = chances_of_best(posterior, higher)
        chances, beside = _against_control(kind, posterior), np.array([best[g.row] for g in groups])
    alike = np.concatenate([fit.alike_after for fit in fits])
    return Findings(groups, quantiles, alike, typical, bars, chances, beside)


def _pair(posterior: GroupsPosterior, groups: list[Group]) -> Array:
    found = np.full(len(groups), np.nan)
    if len(fitted := posterior.fitted.get(posterior.factor, [])) > 1:
        (low, high), ranked = furthest_pair(fitted), ranking(posterior, posterior.factor)[1]
        found[groups.index(fitted[high])] = ranked.beyond(low, 0, above=True)[high]
    return found


def leading(kind: GroupsModel, found: Findings) -> tuple[int, Conclusion]:
    """The group and the conclusion that the answer leads with."""
    if kind.sort in ("arms", "subgroups") and np.isfinite(found.beside).any():
        return int(np.nanargmax(found.beside)), "beside"
    return int(found.chances.argmax()), "claim"


def _against_control(kind: GroupsModel, posterior: GroupsPosterior) -> Array:
    found = []
    for factor, fitted in posterior.fitted.items():
        groups, ranked = ranking(posterior, factor)
        control = kind.control_among(by_factor(kind.groups)[factor])
        chances = np.full(len(groups), np.nan)  # on the timeline, the control may be yet to come
        if control in groups:
            margin = kind.analysis.margin or 0
            chances = ranked.beyond(groups.index(control), margin, watches_higher(kind))
        found.append(chances[: len(fitted)])
    return np.concatenate(found)


def along_the_slider(kind: GroupsModel, scene: Scene) -> dict[float, Findings] | None:
    """By setting, in order. None while something else is being dragged."""
    beliefs, posterior = scene.prior.beliefs, exact_posterior(scene)
    fits = kind.settings(beliefs, scene.stop)
    if not fits and (kind.is_preview or scene.moment is not None):
        return None
    if not fits:
        settings = _SETTINGS if len(posterior.groups) <= 4 * MANY else (0, 0.1, 0.5, 0.9, 1)
        made, progress = [], kind.progress
        try:
            for done, alike in enumerate(settings):
                kind.progress = share(progress, done / len(settings), (done + 1) / len(settings))
                kind.progress(0)
                changed = {**beliefs, "alike": point(UNIT, alike)}
                made.append(
                    posterior if alike == posterior.alike else kind.exact(changed, scene.stop)
                )
                if made[-1].problem:
                    return None
                _findings(kind, made[-1])
        finally:
            kind.progress = progress
        fits += made
    found = {fit.alike: _findings(kind, fit) for fit in (*fits, posterior)}
    return {alike: found[alike] for alike in sorted(found)}


def tips(kind: GroupsModel, scene: Scene) -> list[Tip] | None:
    """Her own question's first, and then the nearest to her setting.

    Between two settings, a probability's probit is taken as a straight line.
    """
    if (path := along_the_slider(kind, scene)) is None:
        return None
    settings, groups = list(path), path[0].groups
    hers, nearest = scene.prior.beliefs["alike"].exact_value or 0.0, dict[object, Tip]()
    for conclusion in _CONCLUSIONS[kind.sort]:
        chances = np.array([found.of(conclusion) for found in path.values()])
        excess = special.ndtri(chances.clip(1e-9, 1 - 1e-9)) - special.ndtri(scene.convincing)
        for step, index in np.argwhere((excess[:-1] >= 0) != (excess[1:] >= 0)).tolist():
            before, after = excess[step : step + 2, index].tolist()
            at = settings[step] + (settings[step + 1] - settings[step]) * before / (before - after)
            tip, key = Tip(groups[index], conclusion, at, before >= 0), (index, conclusion)
            nearest[key] = min(nearest.get(key, tip), tip, key=lambda t: abs(t.setting - hers))
    order = _CONCLUSIONS[kind.sort].index
    return sorted(nearest.values(), key=lambda t: (order(t.conclusion), abs(t.setting - hers)))
