"""What each design says, and why. It states what a rule says, and never what to give."""

from itertools import pairwise

from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.wording import OwnWording, plain_answer
from bayesdesk.blocks.page import Assumption, Headline, KeyFigure
from bayesdesk.kinds.dose_finding.checking import misfit_in_words
from bayesdesk.kinds.dose_finding.marks import whole_percent
from bayesdesk.kinds.dose_finding.model import DESIGNS, Course, DosePosterior, Standing, fit_of
from bayesdesk.kinds.dose_finding.stored import DoseAnalysis
from bayesdesk.language.units import PERCENT, a_or_an, capitalised, counted, listed, probability
from bayesdesk.stats.models.dose_finding.designs import (
    NONE,
    Boin,
    Crm,
    chance_too_toxic,
)

NOT_ADVICE = "These are what the rules say. The dose to give is for the trial's team to decide."
_SUBJECTS = {"crm": "the CRM", "boin": "BOIN", "three_plus_three": "the 3+3"}


def in_brief(fit: DosePosterior, standing: Standing | None) -> str:
    """“20 mg”, “stop”, or “selects 20 mg”."""
    if standing is None:
        return "–"
    dose = fit.verdict(standing)
    if dose == NONE:
        return "stop"
    return "selects " * fit.has_ended(standing) + fit.course.analysis.name_of(dose)


def says(fit: DosePosterior, standing: Standing) -> str:
    """Completes “the rule says …”."""
    dose, cohorts = fit.verdict(standing), fit.course.cohorts
    if dose == NONE:
        return "stop, with no dose selected"
    name = fit.course.analysis.name_of(dose)
    if fit.has_ended(standing):
        return f"end the trial and select {name}"
    if not cohorts:
        return f"start at {name}"
    latest = cohorts[-1].dose
    move = "stay at" if dose == latest else "go up to" if dose > latest else "go down to"
    return f"{move} {name}"


def verdicts(fit: DosePosterior) -> str:
    """The designs disagree: the CRM and BOIN say stay at 20 mg, but the 3+3 says …"""
    by_saying: dict[str, list[str]] = {}
    for key, standing in fit.standings.items():
        if standing:
            by_saying.setdefault(says(fit, standing), []).append(_SUBJECTS[key])
    clauses = [
        f"{listed(names)} {'says' if len(names) == 1 else 'say'} {saying}"
        for saying, names in by_saying.items()
    ]
    text = f"The designs disagree: {'; '.join(clauses)}."
    text = text if len(clauses) > 1 else f"The designs agree: {clauses[0]}."
    row = fit.course.left_three_plus_three
    return text + (f" The trial left the 3+3's path at row {row}." if row else "")


def reason(fit: DosePosterior, key: str) -> str:
    course, standing = fit.course, fit.standings[key]
    if standing is None:
        return f"Row {course.left_three_plus_three} is not what the 3+3 would have done."
    if not course.cohorts:
        return "It starts at the lowest dose."
    if key == "three_plus_three":
        return _three_plus_three_reason(course, standing)
    if standing.next == NONE:
        return _closed(course, standing)
    if course.is_complete:
        how = "estimate" if key == "crm" else "smoothed share of toxicities"
        return f"Of the doses that were tried and are open, its {how} is nearest the target."
    return _crm_reason(fit, standing) if key == "crm" else _boin_reason(course, standing)


def _at(course: Course, dose: int) -> str:
    return f"{course.events[dose]} of {course.n[dose]} at {course.analysis.name_of(dose)}"


def _closed(course: Course, standing: Standing) -> str:
    dose, analysis = standing.ceiling, course.analysis
    name, events, n = capitalised(analysis.name_of(dose)), course.events[dose], course.n[dose]
    closed = f"{name} is closed" + ", with all above it" * (dose < course.doses - 1)
    if not standing.design.closes(events, n):
        return f"{closed}: earlier patients showed it to be too toxic."
    chance = probability(chance_too_toxic(events, n, analysis.target))
    return f"{closed}: with {events} of {n}, it is {chance} likely to be above the target."


def _crm_reason(fit: DosePosterior, standing: Standing) -> str:
    assert isinstance(standing.design, Crm)
    course, best = fit.course, int(standing.design.unrestricted(standing.trial)[0])
    estimate = f"{whole_percent(fit.plug_in[best])}%"
    text = f"The estimate at {course.analysis.name_of(best)}, {estimate}, is nearest the target."
    last = course.cohorts[-1]
    if standing.next == best:
        return text
    if standing.next == standing.ceiling - 1:
        return f"{text} {_closed(course, standing)}"
    if standing.next == last.dose:
        return f"{text} But there is no rise straight after {last.events} of {last.n} had toxicity."
    return f"{text} But no dose is skipped."


def _boin_reason(course: Course, standing: Standing) -> str:
    assert isinstance(standing.design, Boin)
    dose = course.cohorts[-1].dose
    up, down = (PERCENT.exact(each, 3) for each in standing.design.boundaries)
    move = int(standing.design.move(course.events[dose], course.n[dose]))
    where = {1: f"at most {up}", 0: f"between {up} and {down}", -1: f"at least {down}"}[move]
    text = f"{_at(course, dose)} is {where}."
    if standing.ceiling <= min(max(dose, dose + move), course.doses - 1):
        return f"{text} {_closed(course, standing)}"
    if standing.next != dose + move:
        return f"{text} There is no {'higher' if move > 0 else 'lower'} dose."
    return text


def _three_plus_three_reason(course: Course, standing: Standing) -> str:
    dose, failed = course.cohorts[-1].dose, standing.ceiling
    if failed == 0:
        return f"{_at(course, 0)} fails, and there is no lower dose."
    if failed < course.doses:
        below = (
            "passes" if standing.next == NONE else "needs six patients, with at most one toxicity"
        )
        which = _at(course, failed - 1) if standing.next == NONE else "The dose below"
        return f"{_at(course, failed)} fails. {which} {below}."
    if standing.next == dose:
        more = "three more patients" if course.n[dose] == 3 else "the rest of its cohort of three"
        return f"{_at(course, dose)} calls for {more}."
    return f"{_at(course, dose)} passes{', and it is the highest' * (standing.next == NONE)}."


def _risk_in_words(scene: Scene) -> str:
    """By the CRM's estimate, as on the plot, and not by the median."""
    if scene.name == "power" or scene.after is None:
        return plain_answer(scene)
    fit, pieces = fit_of(scene.prior, scene.stop), scene.pieces(scene.after)
    values = fit.plug_in[fit.dose_of(scene.name)], pieces[0][0], pieces[-1][1]
    risk, low, high = map(whole_percent, values)
    chances = (
        f"{a_or_an(scene.chance(each))} probability that {each.words}" for each in scene.claims
    )
    return (
        f"{capitalised(scene.quantity.phrase)} is put at {risk}% ({scene.level} credible interval "
        f"{low} to {high}%), with {', and '.join(chances)}."
    )


class DoseWording(OwnWording):
    analysis: DoseAnalysis

    def question_in_words(self) -> str:
        drug = f" of {self.analysis.treatment_name}" * bool(self.analysis.treatment_name)
        target = PERCENT.exact(self.analysis.target)
        return f"Which dose{drug} has a risk of toxicity nearest {target}?"

    def answer(self, scene: Scene) -> str:
        fit = fit_of(scene.prior, scene.stop)
        return f"{verdicts(fit)} {_risk_in_words(scene)}"

    def headline(self, scene: Scene) -> Headline:
        fit = fit_of(scene.prior, scene.stop)
        dose = fit.verdict(fit.crm)
        if dose == NONE:
            return Headline("Stop", "is what the CRM's rule says", verdicts(fit))
        words = "is what the CRM's rule says " + ("next" if scene.has_data else "first")
        words = "is the CRM's final choice" if fit.course.is_complete else words
        name = capitalised(self.analysis.name_of(dose))
        return Headline(name, words, verdicts(fit), _risk_in_words(scene) * scene.has_data)

    def key_figures(self, scene: Scene) -> tuple[KeyFigure, ...]:
        fit = fit_of(scene.prior, scene.stop)
        return tuple(
            KeyFigure(in_brief(fit, standing), f"{DESIGNS[key]} rule", reason(fit, key))
            for key, standing in fit.standings.items()
            if standing
        )

    def prior_answers(self, scene: Scene) -> tuple[str, tuple[str, ...]]:
        fits = [fit_of(prior, scene.stop) for prior in scene.result.priors]
        said = (in_brief(fit, fit.crm).removeprefix("selects ") for fit in fits)
        return f"the CRM {'selects' if fits[0].course.is_complete else 'says'}", tuple(said)

    def spread(self, scene: Scene) -> str:
        fits = [fit_of(prior, scene.stop) for prior in scene.result.priors]
        doses = sorted({fit.verdict(fit.crm) for fit in fits})
        if len(doses) == 1:
            return "The CRM says the same under each of your curves." * (len(fits) > 1)
        names = " or ".join(map(self.analysis.name_of, doses))
        return f"Your curves disagree: the CRM says {names}."

    def assumptions(self, scene: Scene) -> list[Assumption]:
        misfit = misfit_in_words(fit_of(scene.prior, scene.stop))
        shape = "The risk rises with the dose, and the data move your whole curve up or down."
        return [Assumption(misfit or shape, doubted=bool(misfit)), Assumption(NOT_ADVICE)]

    def cautions(self, scene: Scene) -> list[str]:
        fit = fit_of(scene.prior, scene.stop)
        course, size, found = fit.course, self.analysis.cohort_size, []
        if fit.crm.ceiling < course.doses:
            found.append(_closed(course, fit.crm))
        if fit.skeleton[-1] < 0.01:
            found.append("Every risk in this prior is under 1%. In the window, type 25 for 25%.")
        if course.unknown:
            found.append(
                f"The outcome of {counted(course.unknown, 'treated patient')} is not known. "
                "The rules leave them out, and may say otherwise once it is."
            )
        elif course.cohorts and course.cohorts[-1].n < size and not course.is_complete:
            found.append(
                f"The latest cohort has only {course.cohorts[-1].n} of its {size} patients. "
                "The CRM and BOIN take it as complete."
            )
        highest = 0
        for before, cohort in pairwise(course.cohorts):
            highest = max(highest, before.dose)
            if cohort.dose > highest + 1:
                ends = self.analysis.name_of(highest), self.analysis.name_of(cohort.dose)
                found.append(
                    "The trial skipped from {} to {}, which no rule here does.".format(*ends)
                )
                break
        return found

    def without_data(self, scene: Scene) -> str:
        return "Drag your curve, and see under Check how the designs would behave."

    def classical_in_words(self, scene: Scene) -> str | None:
        found = scene.result.classical(scene.stop).get(scene.name)
        if not (found and found.interval):
            return None
        span = scene.quantity.rounding(*found.interval).span(*found.interval)
        interval = f"a {scene.level} confidence interval of {span}"
        return f"From its own patients alone, {scene.quantity.phrase} has {interval}."
