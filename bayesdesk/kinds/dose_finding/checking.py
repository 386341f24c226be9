"""Whether the prior expected the toxicities that were seen, and whether the curve fits them."""

from typing import NamedTuple

import numpy as np

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page, Table
from bayesdesk.kinds.dose_finding.model import DosePosterior, analysis_of, fit_of
from bayesdesk.language.units import capitalised, counted, p_value
from bayesdesk.priors.conflict import SURPRISING, one_in
from bayesdesk.stats.numerics.arrays import Array


class Check(NamedTuple):
    seen: int
    chances: Array  # of 0, 1, … toxicities

    @property
    def p_value(self) -> float:
        """Twice the smaller tail."""
        tails = self.chances[: self.seen + 1].sum(), self.chances[self.seen :].sum()
        return float(min(2 * min(tails), 1))

    @property
    def mean(self) -> float:
        return float(self.chances @ np.arange(len(self.chances)))

    def span(self, level: float) -> str:
        ends = self.chances.cumsum().searchsorted([(1 - level) / 2, (1 + level) / 2])
        return " to ".join(map(str, dict.fromkeys(ends.tolist())))


def of_each_dose(fit: DosePosterior) -> dict[int, Check]:
    """Each tried dose's toxicities, against what the posterior predicts for as many patients."""
    events, n, doses = fit.course.events, fit.course.n, np.arange(fit.course.doses)
    return {
        dose: Check(int(events[dose]), fit.model.predicted_events(events, n, n * (doses == dose)))
        for dose in np.flatnonzero(n).tolist()
    }


def misfit_in_words(fit: DosePosterior) -> str:
    """Of the dose that the curve fits worst, if that is surprising."""
    checks = of_each_dose(fit)
    dose = min(checks, key=lambda dose: checks[dose].p_value, default=None)
    if dose is None or checks[dose].p_value >= SURPRISING:
        return ""
    check, name = checks[dose], fit.course.analysis.name_of(dose)
    return (
        f"The curve may {'understate' if check.seen > check.mean else 'overstate'} the risk at "
        f"{name}: it expects {check.mean:.1f} toxicities there, not {check.seen} of "
        f"{fit.course.n[dose]}."
    )


def fit_page(scene: Scene) -> Page:
    if not scene.has_data:
        return Page(text="Once there are data, your curve is checked against them here.")
    fit, level = fit_of(scene.prior, scene.stop), analysis_of(scene).level
    events, n = fit.course.events, fit.course.n
    whole = Check(int(events.sum()), fit.model.predicted_events(0 * n, 0 * n, n))
    verdict = f"The data do not surprise the prior ({p_value(whole.p_value)})"
    if whole.p_value < SURPRISING:
        verdict = f"The data surprise the prior, as happens {one_in(whole.p_value)}"
    misfit = misfit_in_words(fit)
    text = (
        f"{verdict}: at these doses it expected {whole.span(level)} of "
        f"{counted(int(n.sum()), 'patient')} to have a toxicity, and {whole.seen} did. "
        + (misfit or "The curve after the data fits every dose that was tried.")
    )
    rows = tuple(
        (
            capitalised(analysis_of(scene).name_of(dose)),
            f"{check.seen} of {n[dose]}",
            f"{check.mean:.1f}",
            check.span(level),
            p_value(check.p_value),
        )
        for dose, check in of_each_dose(fit).items()
    )
    headings = "Dose", "Toxicities seen", "The curve expects", f"{scene.level} range", "Surprise"
    note = (
        "The model has one unknown, so it can raise or lower your curve but not change its shape. "
        "With so few patients, only a large misfit can show."
    )
    warns = bool(misfit) or whole.p_value < SURPRISING
    return Page(text=text, table=Table(headings, rows), note=note, warns=warns)
