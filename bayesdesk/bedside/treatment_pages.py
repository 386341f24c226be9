"""What does this trial mean for my patient? The icons, each prior's answer, and other risks."""

from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.needed_to_treat import number_in_brief, number_needed_to_treat
from bayesdesk.analysis.pages import Listed, Pages
from bayesdesk.analysis.scene import Scene, column_for
from bayesdesk.analysis.wording import directed, span_in_words
from bayesdesk.bedside.baseline import BASELINE, HasBaseline, Patient
from bayesdesk.bedside.figures_given import dragged_to, given_field
from bayesdesk.bedside.treatment_words import Risks, carried_in_words, patient_icons
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import HANDOUT, Page, Table
from bayesdesk.figures.axes import number_axis
from bayesdesk.figures.figure import Area, Curve, Figure, Label, Rule
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PER_100, PERCENT, capitalised
from bayesdesk.project import paths
from bayesdesk.stats.models.absolute_risk import treated_risk

_RISKS = np.linspace(0.001, 0.999, 167)
_INVITATION = (
    "What does this trial mean for your patient? Give her chance of {} without the "
    "treatment, such as 40, or a range, such as 30 to 50."
)
_PERIOD = Field(
    ("baseline_period",), "Within", "text", "The time that this risk is over.",
    placeholder="such as: 5 years",
)  # fmt: skip


def patient_pages(scene: Scene) -> Pages:
    own = scene.kind.capability(HasBaseline)
    if not own.patient_ratios:
        return {}
    if own.patient is None:
        invitation = Page(
            text=_INVITATION.format(own.patient_outcome or "the outcome"), fields=_fields(scene)[:1]
        )
        return {"my_patient": Listed("My patient", lambda: invitation, "patients")}
    mine, others = (partial(page, scene, own.patient) for page in (_my_patient, _at_other_risks))
    return {
        "my_patient": Listed("My patient", mine, "patients", leads=True),
        "my_patient/others": Listed("At other risks", others, "patients", expert=True),
    }


def _fields(scene: Scene) -> tuple[Field, ...]:
    help = "Your patient's risk without the treatment: a number, or a 95% range such as 30 to 50."
    given = paths.get(scene.analysis, ("baseline_risk",))
    fields = [given_field(("baseline_risk",), "Baseline risk", help, given, BASELINE), _PERIOD]
    usual, *others = scene.kind.capability(HasBaseline).patient_ratios
    if others:
        choices = tuple(
            (name * (name != usual), scene.kind.quantities[name].phrase)
            for name in (usual, *others)
        )
        help = "The ratio that is taken to be the same for your patient as in the data."
        fields.append(Field(("baseline_by",), "Carried by", "choice", help, choices=choices))
    return tuple(fields)


def _my_patient(scene: Scene, patient: Patient) -> Page:
    risks = Risks.of(scene, patient)
    if risks is None:
        text = "Once the trial has an answer, 100 patients like yours are drawn here."
        return Page(text=text, fields=_fields(scene))
    return Page(
        text=number_needed_to_treat(risks.difference, patient.ratio.higher_is, scene.level),
        icon_arrays=patient_icons(
            patient, risks, f"{shortened(capitalised(patient.outcome or 'the outcome'))}:"
        ),
        table=_under_each_prior(scene.about(patient.name)),
        note=f"{carried_in_words(patient)} NNT is the number needed to treat.",
        fields=_fields(scene),
        buttons=(HANDOUT,),
    )


def _under_each_prior(scene: Scene) -> Table:
    quantity, priors = scene.quantity, scene.result.priors
    found = [prior.summary(scene.name, scene.stop) for prior in priors]
    writes, rows = iter(column_for(filter(None, found), quantity)), []
    for prior, summary in zip(priors, found, strict=True):
        cells = "no answer", ""
        if summary:
            write = next(writes)
            spans = (span_in_words(quantity, write, *each) for each in scene.pieces(summary)[:3])
            cells = directed(quantity, write, summary.median), ", ".join(spans)
        rows.append((prior.prior.name, *cells, number_in_brief(summary, quantity)))
    headings = "Prior", "Per 100", f"{scene.level} interval", "NNT"
    return Table(headings, tuple(rows), chosen=scene.index if priors[1:] else None)


def _at_other_risks(scene: Scene, patient: Patient) -> Page:
    """The difference at each known baseline risk, from the ratio's median and interval."""
    ratio, risks = scene.about(patient.source).after, Risks.of(scene, patient)
    if ratio is None or risks is None:
        return Page(text="There is no answer yet.", fields=_fields(scene))

    def differences(at: Any) -> list[Any]:
        ratios = ratio.interval[0], ratio.median, ratio.interval[1]
        return [np.fmin(treated_risk(at, each, patient.of), 1) - at for each in ratios]

    def read_out(x: float) -> str:
        x = min(max(round(x, 2), 0.01), 0.99)
        return f"From {x:.0%}: {patient.quantity.in_words(round(differences(x)[1], 3), True)}"

    def pick(analysis: Any, x: float, _: float) -> Any:
        return replace(
            analysis, baseline_risk=dragged_to(min(max(x, 0.005), 0.995), risks.baseline)
        )

    (low, middle, high), here = differences(_RISKS), np.array([risks.without])
    hers = differences(here)[1]
    figure = Figure(
        f"The risk difference at each baseline risk, with its {scene.level} interval",
        number_axis("Baseline risk", 0, 1, PERCENT),
        number_axis("Difference", min(low.min(), 0), max(high.max(), 0), PER_100, ticks=6),
        (Area("posterior", np.append(_RISKS, _RISKS[::-1]), np.append(low, high[::-1]), 0.14),),
        (Curve("posterior", _RISKS, middle), Curve("posterior", here, hers, dots=True)),
        (Label("posterior", "Your patient", risks.without, float(hers[0])),),
        (Rule(0, upright=False, strong=True), Rule(risks.without)),
        read_out=read_out,
    )
    hint = "Drag across the plot to move your patient's baseline risk."
    return Page(figure, hint=hint, fields=_fields(scene), pick=pick, pick_name="Move Baseline Risk")
