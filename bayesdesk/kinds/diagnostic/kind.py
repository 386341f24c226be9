"""A diagnostic test: what does its result mean, for a population or for one patient?"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bayesdesk.analysis.pages import Listed, OwnPages, Pages
from bayesdesk.analysis.pages.timeline import OwnTimeline, Timeline
from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.bedside.frequencies import ForThePatient
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.handout import Handout
from bayesdesk.blocks.page import Assumption, Headline, KeyFigure, Page
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common import missing_outcomes as missing_tab
from bayesdesk.kinds.diagnostic import pages as diagnostic_pages
from bayesdesk.kinds.diagnostic.model import PARAMETERS, PATIENT, DiagnosticModel
from bayesdesk.kinds.diagnostic.patient import Patient, written
from bayesdesk.kinds.diagnostic.stored import (
    DiagnosticAnalysis,
)
from bayesdesk.kinds.diagnostic.work_up import Step, WorkUp, findings_of
from bayesdesk.kinds.diagnostic.work_up_figures import step_by_step
from bayesdesk.kinds.diagnostic.work_up_pages import (
    OPEN_WORK_UP,
    change_page,
    steps_page,
    work_up_page,
)
from bayesdesk.output.json import MoreJson


class Diagnostic(DiagnosticModel, OwnWording, OwnPages, OwnTimeline, MoreJson, ForThePatient):
    analysis_type = DiagnosticAnalysis
    manual = "kinds/diagnostic.md"
    question = "What does this test result mean?"
    description = "The chance of disease, from sensitivity, specificity and prevalence."
    topic = Topic.PATIENT
    needs_no_rows = True
    keywords = (
        "diagnostic test, sensitivity, specificity, positive predictive value, PPV, "
        "negative predictive value, NPV, likelihood ratio, pre-test probability, "
        "post-test probability, screening, false positive, false negative, accuracy, "
        "work-up, Fagan nomogram, rule in, rule out, treatment threshold"
    )

    def patient(self, scene: Scene) -> Patient:
        unknown = [name for name in PARAMETERS if self._is_missing(scene, name)]
        return Patient(scene, self.condition, unknown)

    def _is_missing(self, scene: Scene, name: str) -> bool:
        untouched = scene.prior.stated[name] == binomial.FLAT
        return untouched and not self.direct_data(name, 0, scene.result.rows)

    def _known_fields(self, scene: Scene) -> tuple[Field, ...]:
        """For each figure that is one known value, or has yet to be given."""
        return tuple(
            diagnostic_pages.known_field(scene.index, name)
            for name in PARAMETERS
            if scene.prior.stated[name].family == "point" or self._is_missing(scene, name)
        )

    def waiting_for(self, scene: Scene) -> str:
        """A predictive value under an untouched flat prevalence is that of a 50% prevalence."""
        if scene.name in PARAMETERS:
            return ""
        if scene.name in PATIENT:
            return self.patient(scene).waiting_for
        is_begun = self.has_patient or not self.patient(scene).unknown
        if scene.view.page == "patient" and not is_begun:
            return "Give your patient's probability before testing. Then type a test's row."
        needed = PARAMETERS[: 2 if scene.name.startswith("lr_") else 3]
        for name in needed:
            if self._is_missing(scene, name):
                counts = name != "prevalence" or self.analysis.sampling == "cohort"
                where = "" if scene.view.page == "people" else " under Priors"
                return f"Give the {name}{where}{', or enter a study’s counts under Data' * counts}."
        return ""

    def has_other_evidence(self, scene: Scene) -> bool:
        return scene.name in PATIENT

    def without_data(self, scene: Scene) -> str:
        if scene.name in PATIENT:
            return ""
        figures = []
        for name in PARAMETERS:
            if summary := scene.prior.summary(name, 0):
                value = rounding_for(summary, self.quantities[name])(summary.median)
                figures.append(f"{name} {'' if is_exact(summary) else 'about '}{value}")
        return f"From {', '.join(figures)}."

    def question_in_words(self) -> str | None:
        if self.analysis.has_patient:
            return f"How likely is it that my patient has {self.condition}?"
        return f"What does a test's result say about {self.condition}?"

    def headline(self, scene: Scene) -> Headline | None:
        if scene.name in PATIENT:
            return self.patient(scene).headline()
        return diagnostic_pages.headline(scene, self.condition, self._trailing(scene))

    def answer(self, scene: Scene) -> str | None:
        if scene.name in PATIENT:
            return self.patient(scene).answer()
        return diagnostic_pages.answer(scene, self.condition, self._trailing(scene))

    def _trailing(self, scene: Scene) -> str:
        """A word on the patient, while she is looking at the population."""
        patient = self.patient(scene)
        if not patient.results or patient.waiting_for or not patient.steps:
            return ""
        return f" For your patient, with {patient.results}, it is {written(patient.steps[-1])}."

    def key_figures(self, scene: Scene) -> tuple[KeyFigure, ...] | None:
        return self.patient(scene).key_figures() if scene.name in PATIENT else None

    def prior_answers(self, scene: Scene) -> tuple[str, tuple[str, ...]] | None:
        """While repeats are a range, so is each prior's answer."""
        if not (scene.quantity.leads and self._has_range) or self.waiting_for(scene):
            return None
        each = (WorkUp(self.analysis, prior.after(scene.stop)) for prior in scene.result.priors)
        return "your patient", tuple(written(own.step(own.findings)) or "–" for own in each)

    def spread(self, scene: Scene) -> str | None:
        if not (scene.quantity.leads and self._has_range and scene.result.priors[1:]):
            return None
        each = (WorkUp(self.analysis, prior.after(scene.stop)) for prior in scene.result.priors)
        summaries = tuple(s for own in each for s in own.step(own.findings).summaries)
        ends = tuple(end(summaries, key=lambda s: s.median) for end in (min, max))
        return f"Across your priors it is {written(Step(None, ends))}."

    def assumptions(self, scene: Scene) -> list[Assumption]:
        return self.patient(scene).assumptions() if scene.name in PATIENT else []

    def cautions(self, scene: Scene) -> list[str]:
        return self.patient(scene).cautions() if scene.name in PATIENT else []

    def more_results(self, scene: Scene) -> dict[str, Any]:
        return {"work_up": self.patient(scene).as_json()} if self.has_patient else {}

    def handout(self, scene: Scene) -> Handout:
        return self.patient(scene).handout()

    @property
    def has_patient(self) -> bool:
        return self.analysis.has_patient

    @property
    def timeline_title(self) -> str:  # type: ignore[override]
        return "Your patient's results" * self.has_patient

    def timeline(self, scene: Scene) -> Timeline:
        patient = self.patient(scene)
        if not patient.steps:
            return Timeline(None, "Each result will be a step here.")
        return Timeline(step_by_step(patient, labelled=False))

    def pages(self, scene: Scene) -> Pages:
        def of_patient(title: str, make: Callable[[Patient], Page]) -> Listed:
            leads = self.has_patient
            return Listed(title, lambda: make(self.patient(scene)), "patients", leads=leads)

        def curves() -> Page:
            return diagnostic_pages.any_pre_test(scene, self.patient(scene))

        def people() -> Page:
            page = diagnostic_pages.thousand_people(
                scene, self.condition, self._known_fields(scene)
            )
            if self.has_patient:
                return page if page.icon_arrays else replace(page, buttons=(OPEN_WORK_UP,))
            return replace(page, buttons=(replace(OPEN_WORK_UP, label="I have a patient"),))

        found = {
            "people": Listed("1,000 people", people, "patients"),
            "patient": of_patient("Work-up", work_up_page),
            "steps": of_patient("Step by step", steps_page),
            "pre_test": Listed("From any start", curves, "patients", expert=True),
        }
        if "ppv" in self._unused:
            text = "A prediction needs the sensitivity, specificity and prevalence."
            page = Page(text=text, buttons=(OPEN_WORK_UP,))
            found["predict"] = Listed("Predict", lambda: page, "patients")
        if scene.quantity.leads and not self.analysis.data and findings_of(self.analysis):
            found["update"] = Listed("Before and after", lambda: change_page(self.patient(scene)))
        return found | missing_tab.tested(scene, self.totals(0, scene.stop)[1:])
