"""The exact posterior for two proportions or two rates."""

from dataclasses import field
from functools import cache
from typing import Literal

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.distributions.updating import Updated, update
from bayesdesk.stats.models.two_arm.components import BivariatePosterior
from bayesdesk.stats.models.two_arm.contours import Baseline, Contour, Control, Link, Treatment
from bayesdesk.stats.models.two_arm.contrasts import Difference, OddsRatio, RiskRatio
from bayesdesk.stats.models.two_arm.marginal_likelihood import room_for_contrast, room_for_control
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import UNIT, Scale

LinkName = Literal["treatment", "difference", "ratio", "odds_ratio"]


@cache
def contour_of(name: str, scale: Scale) -> Contour:
    """The named quantity, as a function of two arms on this scale."""
    contours: dict[str, Contour] = {"control": Control(scale), "treatment": Treatment(scale)}
    contours |= {"baseline": Baseline(scale)}
    contours |= {"difference": Difference(scale), "ratio": OddsRatio(scale)}
    if scale is UNIT:
        contours |= {"ratio": RiskRatio(scale), "odds_ratio": OddsRatio(scale)}
    return contours[name]


def _updated(belief: Distribution, data: Likelihood | None) -> Updated:
    if data is None:
        return Updated(belief, lambda: 0.0 if belief.proper else np.inf)
    return update(belief, data)


def _rules_out(updated: Updated) -> bool:
    # A density cannot rule data out, so the usual case needs no evidence.
    return not isinstance(updated.distribution, Continuous) and updated.log_evidence == -np.inf


@frozen
class TwoArmPosterior:
    """The joint posterior of two arms. Nothing is computed until it is asked for."""

    control: Distribution
    link: LinkName
    other: Distribution
    control_data: Likelihood | None
    treatment_data: Likelihood | None
    scale: Scale
    midway: bool = False  # the belief called `control` is about the baseline
    _found: dict[str, Distribution | None] = field(default_factory=dict)

    @lazy
    def _control(self) -> Updated:
        """After any data that bear on it alone."""
        return _updated(self.control, None if self.midway else self.control_data)

    @lazy
    def _other(self) -> Updated:
        """After any data that bear on it alone."""
        data = self.treatment_data if self.link == "treatment" else None
        return _updated(self.other, data)

    @lazy
    def _pair(self) -> BivariatePosterior:
        data = None if self.link == "treatment" else self.treatment_data
        link = contour_of(self.link, self.scale)
        control, other = self._control.distribution, self._other.distribution
        return BivariatePosterior(
            control, link, other, data, self.control_data if self.midway else None, self.midway
        )

    @lazy
    def _independent(self) -> bool:
        """Whether the two beliefs are still independent, after the data and the cut."""
        return not (self._pair.has_data or self._pair.may_lose_mass)

    @lazy
    def _cut_priors(self) -> dict[str, Updated]:
        """Before any data, each belief times the probability that the other leaves it room.

        The general method gives the same, but a drag of the control arm's prior would take 24 ms.
        """
        link = self._pair.link
        if self.control_data or self.treatment_data or not self._pair.may_lose_mass:
            return {}
        assert isinstance(link, Link)
        rooms = {
            "control": (self.control, room_for_control(link, self.other)),
            self.link: (self.other, room_for_contrast(link, self.control)),
        }
        return {name: update(belief, room) for name, (belief, room) in rooms.items() if room}

    def distribution(self, name: str) -> Distribution | None:
        """Of an arm, "baseline", "difference", "ratio" or, for proportions, "odds_ratio".

        None where it is improper, the prior rules the data out, or the quantity may be 0/0.
        """
        if name not in self._found:
            self._found[name] = self._distribution(name)
        return self._found[name]

    def _distribution(self, name: str) -> Distribution | None:
        if _rules_out(self._control) or _rules_out(self._other):
            return None
        control, other = self._control.distribution, self._other.distribution
        if self._independent and name in ("baseline" if self.midway else "control", self.link):
            found = other if name == self.link else control
            return found if found.proper else None
        if cut := self._cut_priors.get(name):
            return cut.distribution if np.isfinite(cut.log_evidence) else None
        # With a proper link, an open baseline that the data do not hold shows in every marginal.
        held = control.proper or (self.midway and self._pair.has_data)
        if not (held and other.proper) and self.log_evidence == np.inf:
            return None
        return self._pair.marginal(contour_of(name, self.scale))

    @lazy
    def log_evidence(self) -> float:
        """log ∫ prior × likelihood kernels: -inf if the prior rules the data out (or the cut
        leaves nothing of it), +inf if the posterior is improper."""
        if self.link == "difference" and not self.other.proper:
            return np.inf  # its infinite mass is at 0, which no data can rule out
        first = float(self._control.log_evidence)
        if self._independent:
            second = float(self._other.log_evidence)
        else:
            second = self._pair.log_mass
            # The treatment arm's data may yet make the control arm proper.
            first = 0.0 if first == np.inf else first
        if -np.inf in (first, second):
            return -np.inf
        if not self._pair.may_lose_mass or second == np.inf:
            return first + second
        no_data = self.control_data is None and self.treatment_data is None
        kept = (
            second
            if no_data
            else BivariatePosterior(self.control, self._pair.link, self.other).log_mass
        )
        return first + second - (kept if kept < np.inf else 0.0)

    def weights(self, which: Literal["control", "other"]) -> Array | None:
        """The probability of each component of that belief, if it has components."""
        belief = (self._control if which == "control" else self._other).distribution
        if self._independent or belief.component_weights is None:
            return belief.component_weights
        return self._pair.weights(which == "control")


def compare_groups(
    control: Distribution,
    link: LinkName,
    other: Distribution,
    control_data: Likelihood | None,
    treatment_data: Likelihood | None,
    scale: Scale,
    midway: bool = False,
) -> TwoArmPosterior:
    """The posterior, from independent beliefs about the control arm and about `link`. If `midway`,
    the first is about the baseline: halfway between the arms, on the logit or log scale.

    `scale` is the arms': UNIT for proportions and POSITIVE for rates. Differences are treatment
    minus control, and ratios treatment over control. Pairs that put the treatment risk outside
    0–1 are cut from the joint prior.
    """
    if scale is not UNIT and link not in ("treatment", "ratio"):
        raise ValueError(f"Two rates cannot be linked by their {link}.")
    return TwoArmPosterior(control, link, other, control_data, treatment_data, scale, midway)
