"""The answer for a patient who might be treated, and the page that she can take home."""

from dataclasses import replace
from typing import NamedTuple

from bayesdesk.analysis.needed_to_treat import number_needed_to_treat
from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.analysis.wording import OwnWording, directed, plain_answer, span_in_words
from bayesdesk.bedside.baseline import BASELINE, HasBaseline, Patient, measure_of
from bayesdesk.bedside.frequencies import LIMITS, crowd_for, icons, people, people_between
from bayesdesk.blocks.handout import Handout, Passage
from bayesdesk.blocks.page import Assumption, Headline
from bayesdesk.errors import InputError
from bayesdesk.figures.figure import IconArray, People
from bayesdesk.language.grammar import about
from bayesdesk.language.units import a_or_an, capitalised, count, probability
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.models.absolute_risk import share_cut

_WORTH_A_WORD = 0.005  # of the probability, cut out
_NAMED = "Name the outcome under Question, so that the patient can tell what is being counted."


class Risks(NamedTuple):
    """The median difference, from the median baseline."""

    baseline: Summary
    difference: Summary

    @classmethod
    def of(cls, scene: Scene, patient: Patient) -> "Risks | None":
        difference = scene.prior.summary(patient.name, scene.stop)
        baseline = Summary(patient.baseline, scene.analysis.level, ())
        return cls(baseline, difference) if difference else None

    @property
    def without(self) -> float:
        return self.baseline.median

    @property
    def treated(self) -> float:
        return min(max(self.without + self.difference.median, 0), 1)

    @property
    def crowd(self) -> int:
        return crowd_for(self.without, self.treated)

    @property
    def counted(self) -> tuple[float, float, int]:
        """Both risks for icons, and the change in whole people. They add up after rounding."""
        change = round(self.difference.median * self.crowd)
        treated = (round(self.without * self.crowd) + change) / self.crowd
        return self.without, treated if 0 < treated < 1 else self.treated, change


def wording_of(scene: Scene) -> OwnWording:
    patient = scene.kind.capability(HasBaseline).patient
    if patient and scene.name == patient.name:
        return _ForPatient(patient, scene.kind.capability(OwnWording))
    return scene.kind.capability(OwnWording)


class _ForPatient(OwnWording):
    """The patient leads. The kind still says what its own answer rests on."""

    def __init__(self, patient: Patient, own: OwnWording) -> None:
        self._patient, self._own = patient, own

    def waiting_for(self, scene: Scene) -> str:
        return self._own.waiting_for(scene.underlying)

    def without_data(self, scene: Scene) -> str:
        return self._own.without_data(scene.underlying)

    def _from_to(self, scene: Scene, risks: Risks) -> str:
        patient, size = self._patient, abs(risks.difference.median)
        low, high = risks.difference.interval
        shown = max(6 * size, (high - low) / 3) or risks.without / 4  # its digits show the change
        write = BASELINE.rounding(risks.without, risks.without + min(shown, 0.2))
        start = rounding_for(risks.baseline, BASELINE)(risks.without)
        start = start if is_exact(risks.baseline) else about(start)
        word = "chance" if scene.quantity.higher_is == "better" else "risk"
        whose = f"your patient's {word}" + f" of {patient.outcome}" * bool(patient.outcome)
        return (
            f"{whose}{patient.within} goes from {start} to {about(write(risks.treated))} with "
            f"{patient.treatment}"
        )

    def _trial(self, scene: Scene) -> str:
        trial = self._own.leading(scene.underlying)
        return self._own.answer(trial) or plain_answer(trial)

    def answer(self, scene: Scene) -> str:
        found = self.headline(scene)
        lead = capitalised(found.words.partition(": ")[2])
        size = f"{found.figure} {found.words.partition(': ')[0]}"
        return f"{lead}: {about(size)}. {found.estimate} {found.further}"

    def headline(self, scene: Scene) -> Headline:
        risks, quantity = Risks.of(scene, self._patient), scene.quantity
        assert risks is not None
        summary = risks.difference
        write, said = rounding_for(summary, quantity), []
        if not is_exact(summary):
            spans = (span_in_words(quantity, write, *each) for each in scene.pieces(summary)[:3])
            said.append(f"The {scene.level} credible interval is {' or '.join(spans)}.")
        needed = number_needed_to_treat(summary, quantity.higher_is, scene.level)
        said.append(needed.partition(". ")[0].rstrip(".") + ".")
        said += [
            f"There is {a_or_an(scene.chance(claim))} probability that {claim.words}."
            for claim in scene.claims[1:]
        ]
        words = f"per 100: {self._from_to(scene, risks)}" + ", before any data" * (
            not scene.has_data
        )
        figure = directed(quantity, write, summary.median)
        return Headline(figure, words, " ".join(said), self._trial(scene))

    def spread(self, scene: Scene) -> str | None:
        found = (prior.summary(scene.name, scene.stop) for prior in scene.result.priors)
        medians = [each.median for each in found if each]
        if len(medians) < 2 or scene.after is None:
            return None
        write = rounding_for(scene.after, scene.quantity)
        low, high = (directed(scene.quantity, write, end(medians)) for end in (min, max))
        span = span_in_words(scene.quantity, write, min(medians), max(medians))
        return (
            f"Across your priors the difference is {f'{low} each time' if low == high else span}."
        )

    def assumptions(self, scene: Scene) -> list[Assumption]:
        own = self._own.assumptions(scene.underlying)
        if unsafe := _set_aside(scene, self._patient):
            about_trial = (replace(each, text=f"Of the trial: {each.text}") for each in own[:1])
            return [Assumption(unsafe, doubted=True), *about_trial, *own[1:]]
        return [Assumption(carried_in_words(self._patient)), *own]

    def cautions(self, scene: Scene) -> list[str]:
        patient, ratio = self._patient, scene.underlying.after
        cut = share_cut(patient.baseline, ratio.distribution, patient.of) if ratio else 0
        said = (
            f"With probability {probability(cut)}, this risk ratio would take your patient's risk "
            "over 100%. That part is cut, so the ratio may not hold at so high a risk."
        )
        return [said] * (cut > _WORTH_A_WORD)


def _set_aside(scene: Scene, patient: Patient) -> str:
    """A warning, if the trial's own answer does not trust the ratio that is carried to her."""
    if (
        scene.kind.capability(OwnWording).leading(scene.about(patient.source)).name
        == patient.source
    ):
        return ""
    return (
        f"Your patient's figure takes {patient.ratio.phrase} as constant, and the trial's own "
        "answer does not. It may be far out, even in its direction."
    )


def carried_in_words(patient: Patient) -> str:
    measure = measure_of(patient.ratio)
    same = capitalised(patient.ratio.phrase)
    steady = ", and throughout the period" * (patient.of == "hazard")
    first = " The risk is that of at least one event." * ("rate" in measure)
    return f"{same} is taken to hold at your patient's baseline risk{steady}.{first}"


def patient_icons(patient: Patient, risks: Risks, happens: str) -> tuple[IconArray, ...]:
    """Untreated and treated. Those to whom it makes the difference stand out."""
    (without, treated, change), crowd = risks.counted, risks.crowd
    before, after = round(without * crowd), round(treated * crowd)
    of, rest = f"of {count(crowd)}", People(crowd - max(before, after), "faint", "The rest")
    first = People(before, "marked", f"{happens} {people(without, crowd)} {of}")
    either = min(without, treated)
    second = [People(min(before, after), "marked", f"{happens} {people(either, crowd)} {of}")]
    if after < before:
        second.append(People(before - after, "hollow", f"{count(-change)} fewer than otherwise"))
    elif after > before:
        second.append(People(after - before, "dark", f"And {count(change)} more than otherwise"))
    return (
        icons(
            capitalised(patient.untreated),
            crowd,
            first,
            People(crowd - before, "faint", "The rest"),
        ),
        icons(f"With {patient.treatment}", crowd, *second, rest),
    )


def treatment_handout(scene: Scene) -> Handout:
    patient = scene.kind.capability(HasBaseline).patient
    if patient is None:
        if not scene.kind.capability(HasBaseline).patient_ratios:
            raise InputError("It needs an odds, risk, rate or hazard ratio.")
        raise InputError("Give the patient's baseline risk, under Patients → My patient.")
    if not patient.outcome:
        raise InputError(_NAMED)
    if not scene.has_data or (risks := Risks.of(scene, patient)) is None:
        raise InputError("Enter the trial's result first.")
    if unsafe := _set_aside(scene, patient):
        raise InputError(unsafe)
    (without, treated, change), crowd = risks.counted, risks.crowd
    group, of = f"{count(crowd)} people like you", f"of the {count(crowd)}"
    if change:
        difference = f"That is about {_more_or_fewer(change)} with {patient.treatment}."
    else:
        difference = f"The difference is less than 1 person in {count(crowd)}."
    counted = (
        f"This page is about {patient.outcome}{patient.within}. Think of {group}. "
        f"{capitalised(patient.untreated)}, it happens to {people(without, crowd)} {of}. "
        f"With {patient.treatment}, it happens to {people(treated, crowd)}. {difference}"
    )
    passages = [Passage("", counted, patient_icons(patient, risks, "It happens to"))]
    if not is_exact(risks.difference):
        passages.append(Passage("How sure are these numbers?", _doubt(patient, risks)))
    only = f" They count only {patient.outcome}, and no other good or harm of {patient.treatment}."
    limits = Passage(LIMITS.heading, LIMITS.text + only)
    return Handout(f"What {patient.treatment} could mean for you", (*passages, limits))


def _more_or_fewer(change: int) -> str:
    return f"{count(abs(change))} {'more' if change > 0 else 'fewer'}" if change else "almost none"


def _doubt(patient: Patient, risks: Risks) -> str:
    crowd, (least, most) = risks.crowd, risks.difference.interval
    low, high = (_more_or_fewer(round(end * crowd)) for end in (least, most))
    span = f"could be anywhere from {low} to {high}" if low != high else f"is close to {low}"
    said = f"They are not exact. The real difference {span}, in every {count(crowd)} people."
    if least < 0 < most:
        said += f" So {patient.treatment} may make no difference, or may work the other way."
    if not is_exact(risks.baseline):
        start = people_between(*risks.baseline.interval, crowd)
        said += f" The number {patient.untreated} could be {start}."
    return said
