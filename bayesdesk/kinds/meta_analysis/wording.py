"""A meta-analysis in words: the answer, the data read back, and what to beware of."""

from functools import partial

import numpy as np

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.analysis.wording import plain_answer
from bayesdesk.blocks.page import Assumption
from bayesdesk.kinds.common.comparison import ARMS
from bayesdesk.kinds.common.reported_estimate import lopsided_in_words
from bayesdesk.kinds.meta_analysis.model import MetaModel
from bayesdesk.kinds.meta_analysis.question import COMMON, spread_in_words
from bayesdesk.kinds.meta_analysis.studies import Study, forms_of
from bayesdesk.language.units import PERCENT, Rounding, capitalised, count, p_value
from bayesdesk.priors.editing import with_belief
from bayesdesk.project.values import Analysis, Belief
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.scales import REAL

_CUSTOMARY = Belief(family="logit_normal", mu=0, sigma=2)  # for historical controls, as in RBesT


def studies_in_words(number: int) -> str:
    return "one study" if number == 1 else f"{count(number)} studies"


def is_common(tau: Summary) -> bool:
    return is_exact(tau) and tau.median == 0


def answer(kind: MetaModel, scene: Scene) -> str:
    text, new, tau = plain_answer(scene), scene.about("new_study").after, scene.about("tau").after
    if scene.name == "tau" and tau:
        return f"{text} {spread_in_words(kind.plain, tau.median)}"
    if scene.name != "effect" or not (scene.has_data and new and tau) or is_common(tau):
        return text
    where = scene.interval(new, rounding_for(new, scene.quantity))
    return f"{text} In a new study it could lie {where}."


def read_back(kind: MetaModel, start: int, stop: int) -> str:
    studies = kind.listed(start, stop)
    if not studies:
        return "no study yet"
    text, tables = studies_in_words(len(studies)), [s.table for s in studies if s.table]
    if not tables:
        if all(study.means for study in studies):
            text += f" of {count(sum(study.patients for study in studies))} patients"
        estimates = kind.plain.scale.to_x(np.array([study.estimate for study in studies]))
        low, high = (kind.plain.unit.number(x, 3) for x in (estimates.min(), estimates.max()))
        return text + (f", estimate {low}" if low == high else f", estimates from {low} to {high}")
    totals = np.sum(tables, axis=0).reshape(-1, 2).tolist()
    arms = [f"{count(k)} of {count(n)} ({PERCENT.exact(k / n, 2)})" for k, n in totals]
    if len(arms) == 1:
        return f"{text}, with events in {arms[0]}"
    if len(tables) < len(studies):
        text += f", {count(len(tables))} of them counted"
    named = (f"{each} with {kind.arm_name(arm)}" for each, arm in zip(arms, ARMS, strict=True))
    return f"{text}; events in {' and '.join(named)}"


def assumptions(kind: MetaModel, scene: Scene) -> list[Assumption]:
    studies = kind.listed(0, scene.stop)
    if not studies:
        return []
    said = map(Assumption, _about_likelihoods(studies))
    return [*said, _about_heterogeneity(kind, scene), *_about_overall(kind, scene)]


def _offering(
    scene: Scene, text: str, offer: str, name: str, belief: Belief, doubted: bool = False
) -> Assumption:
    """With a link that changes one belief of the prior in view, unless that is locked."""
    if scene.prior.prior.lock:
        return Assumption(text, doubted=doubted)

    def edit(analysis: Analysis) -> Analysis:
        return with_belief(
            type(scene.kind)(analysis), ("priors", scene.index, "beliefs", name), belief
        )

    return Assumption(text, offer, edit, doubted)


def _about_heterogeneity(kind: MetaModel, scene: Scene) -> Assumption:
    before, usual = scene.prior.summary("tau", 0), kind.presets()[0].beliefs["tau"]
    to_usual = partial(_offering, scene, name="tau", belief=usual)
    if before and is_common(before):
        text, pooled = "The studies are taken to share one true value", kind.pooled(scene.stop)
        if pooled and pooled.p_value is not None and pooled.p_value < 0.01:
            text += f", but they differ more than chance allows ({p_value(pooled.p_value)})."
            return to_usual(text, "Let them differ", doubted=True)
        return to_usual(f"{text}.", "Let them differ")
    if before and before.median > 0 and kind.analysis.measure in ("difference", "risk_ratio"):
        fitting = resolve(usual, kind.quantities["tau"]).distribution.quantile(np.array([0.5]))[0]
        # Risks set their own scale. A standard error is a far rougher guide.
        least = 1 / 20 if kind.plain.scale is REAL else 0
        if not least < before.median / fitting < (5 if len(kind.tables) else 20):
            hers, theirs = (
                kind.quantities["tau"].unit.exact(x, 1) for x in (before.median, fitting)
            )
            text = f"The prior puts heterogeneity near {hers}, but {theirs} suits these studies."
            return to_usual(text, "Scale it to the studies", doubted=True)
    text = "Each study has its own true value."
    return _offering(scene, text, "Assume one for all", "tau", COMMON)


def _about_overall(kind: MetaModel, scene: Scene) -> list[Assumption]:
    """A belief about the log odds that is wide for most proportions is not wide for rare ones."""
    belief, pooled = scene.prior.stated["effect"], kind.pooled(scene.stop)
    if belief != _CUSTOMARY or not pooled or abs(pooled.estimate) < 2 * (belief.sigma or 0):
        return []
    text = "The prior hardly allows a proportion this extreme, and pulls it towards 50%."
    usual = kind.presets()[0].beliefs["effect"]
    return [_offering(scene, text, "Use Jeffreys' prior", "effect", usual, doubted=True)]


def _about_likelihoods(studies: list[Study]) -> list[str]:
    said = []
    if any(study.exact for study in studies):
        said.append("Counts are used as they are, with nothing added.")
    elif any(study.table for study in studies):
        said.append("Each difference is taken as normal.")
    if silent := sum(study.silent for study in studies):
        either = any(study.silent and study.table[0] for study in studies)
        events = "in which none or all had the event" if either else "with no events"
        verb = "says" if silent == 1 else "say"
        said.append(f"{capitalised(studies_in_words(silent))} {events} {verb} nothing of a ratio.")
    if lopsided := [study.row for study in studies if study.skewed]:
        said.append(lopsided_in_words(lopsided))
    elif not all(study.table for study in studies):
        on = " on the log scale" * studies[0].measure.endswith("ratio")
        said.append(f"Each estimate is taken as normal{on}.")
    return said


def cautions(kind: MetaModel, scene: Scene) -> list[str]:
    return [*_about_weight(kind, scene), *_about_empty_groups(kind, scene)]


def _about_weight(kind: MetaModel, scene: Scene) -> list[str]:
    """What decides the answer, where the bulk of the studies do not."""
    studies, before = kind.studies(0, scene.stop), scene.prior.summary("tau", 0)
    if not studies:
        only_prior = "The answer is only the prior. The measure “difference” can use these studies."
        return [only_prior] * scene.has_data
    common, found = before is not None and is_common(before), []
    for index, arm in enumerate(ARMS if kind.plain.unit.ratio else ()):
        if all(study.table and not study.table[2 * index] for study in studies):
            found.append(
                f"There were no events with {kind.arm_name(arm)}, so the prior decides how "
                f"{'large' if index else 'small'} the ratio could be."
            )
    if len(studies) <= 2 and not common:
        found.append(
            f"With only {studies_in_words(len(studies))}, the prior on heterogeneity decides much "
            "of this answer."
        )
    largest, overall = min(studies, key=lambda study: study.se), scene.about("effect").after
    if overall and not common and 2 * largest.se**-2 > sum(study.se**-2 for study in studies):
        low, high = largest.own_result(scene.analysis.level)[1]
        if len(studies) > 2 and (low > overall.interval[1] or high < overall.interval[0]):
            span = Rounding(kind.plain.unit, low, high).span(low, high)
            found.append(
                f"“{largest.name}” outweighs all the other studies together, and disagrees "
                f"({span}). Random effects give weight to small studies, which may be biased."
            )
    return found


def _about_empty_groups(kind: MetaModel, scene: Scene) -> list[str]:
    rows = zip(kind.analysis.data[: scene.stop], kind.tallies[:, 0].tolist(), strict=False)
    for number, (row, counted) in enumerate(rows, 1):
        if row.included and not counted and "counts" in forms_of(row):
            return [f"Row {number} has an empty group, so it is not counted."]
    return []
