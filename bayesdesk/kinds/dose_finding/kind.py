"""Dose finding: which dose has the target risk of toxicity?

toxicities at dose k ~ Binomial(n, skeleton[k] ^ power)
"""

from dataclasses import replace
from functools import partial
from typing import Any

from bayesdesk.analysis.description import Description
from bayesdesk.analysis.pages import Listed, OwnPages, Pages, update
from bayesdesk.analysis.pages.timeline import OwnTimeline, Timeline
from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.topics import Topic
from bayesdesk.figures.figure import Figure
from bayesdesk.kinds.dose_finding import (
    behaviour_pages,
    checking,
    cohort_pages,
    curve_pages,
    rule_pages,
)
from bayesdesk.kinds.dose_finding.description import description
from bayesdesk.kinds.dose_finding.model import (
    LATEST,
    Course,
    CurveBeliefs,
    DosePosterior,
    Standing,
    fit_of,
)
from bayesdesk.kinds.dose_finding.question import DoseQuestion
from bayesdesk.kinds.dose_finding.stored import DoseAnalysis
from bayesdesk.kinds.dose_finding.wording import DoseWording
from bayesdesk.output.json import Json, MoreJson
from bayesdesk.priors.conflict import OwnChecks
from bayesdesk.project.values import Prior
from bayesdesk.stats.classical import Classical, classical_proportion
from bayesdesk.stats.models.dose_finding.designs import NONE
from bayesdesk.stats.models.dose_finding.operating import Operating


class DoseFinding(DoseQuestion, DoseWording, OwnPages, OwnTimeline, OwnChecks, MoreJson):
    analysis_type = DoseAnalysis
    manual = "kinds/dose-finding.md"
    question = "Which dose is tolerated?"
    description = "A phase I trial: the CRM, BOIN and 3+3."
    topic = Topic.PATIENT
    keywords = (
        "dose finding, dose escalation, phase I, phase 1, maximum tolerated dose, MTD, toxicity, "
        "DLT, continual reassessment method, CRM, BOIN, 3+3, skeleton, cohort, first in human"
    )
    timeline_title = "Doses given"
    rows_are_batches = False
    unsuited_pages = frozenset(
        {"compare/tipping", "compare/curves", "check/worth", "check/scales"}
        | {"decide/actions", "decide/information", "arithmetic"}
    )

    def course(self, upto: int) -> Course:
        return self.kept(("course", upto), partial(Course, self.analysis, upto))

    def update(self, beliefs: Beliefs, upto: int) -> DosePosterior:
        assert isinstance(beliefs, CurveBeliefs)
        return DosePosterior(beliefs, self.course(upto), self.latest)

    def data_alone(self, nuisances: Beliefs, quantity: str, start: int, stop: int) -> None:
        """Without a skeleton, the patients at one dose say nothing of another."""

    def classical(self, upto: int) -> dict[str, Classical]:
        course, level, target = self.course(upto), self.analysis.level, self.analysis.target
        each = zip(course.events.tolist(), course.n.tolist(), strict=True)
        found = [classical_proportion(events, n, level, target) for events, n in each]
        return {LATEST: found[self.latest]} | {f"dose_{k}": x for k, x in enumerate(found, 1)}

    def describe(self, prior: Prior) -> Description:
        return description(self.analysis)

    def prior_figure(self, prior: Prior, index: int) -> Figure:
        return replace(curve_pages.prior_figure(PriorResult(self, prior, None), index), handles=())

    def timeline(self, scene: Scene) -> Timeline:
        return cohort_pages.timeline(scene)

    def pages(self, scene: Scene) -> Pages:
        def listed(title: str, make: Any, tab: Any, expert: bool = False) -> Listed:
            return Listed(title, partial(make, scene), tab, expert)

        return {
            "update": listed("Risk at each dose", curve_pages.risk_page, "answer"),
            "one_dose": listed("One dose", update.update_page, "answer", True),
            "compare/forest": listed("Side by side", curve_pages.rivals_page, "priors"),
            "patients": listed("Each patient", cohort_pages.patients_page, "patients"),
            "cohorts": listed("After each cohort", cohort_pages.cohorts_page, "patients"),
            "rules/next": Listed(
                "The rules", partial(rule_pages.designs_page, scene), "next", on_slides=True
            ),
            "rules/pathways": listed("Pathways", rule_pages.pathways_page, "next"),
            "rules/boin": listed("BOIN's table", rule_pages.boin_page, "next"),
            **behaviour_pages.pages(scene),
            "check/conflict": listed("Fit", checking.fit_page, "check"),
        }

    def _dose(self, index: int) -> float | None:
        return None if index == NONE else self.analysis.doses[index]

    def _next(self, fit: DosePosterior, standing: Standing | None) -> float | None:
        return None if standing is None or fit.has_ended(standing) else self._dose(standing.next)

    def more_results(self, scene: Scene) -> Json:
        fit = fit_of(scene.prior, scene.stop)
        standings = fit.standings.items()
        found = (behaviour_pages.operating(scene, truth) for truth in self.analysis.truths)
        return {
            "plug_in": fit.plug_in.tolist(),
            "above_target": fit.above_target.tolist(),
            "nearest": fit.nearest.tolist(),
            "next": {key: self._next(fit, each) for key, each in standings},
            "selected": {key: each and self._dose(each.selected) for key, each in standings},
            "closed": self.analysis.doses[fit.crm.ceiling :],
            "operating": [{key: _operating_json(x) for key, x in each.items()} for each in found],
        }

    def more_exploration(self, scene: Scene) -> Json:
        average, fit = curve_pages.averaged(scene), fit_of(scene.prior, scene.stop)
        return {
            "averaged": average
            and {"plug_in": average[1].tolist(), "next": self._next(fit, average[2])}
        }


def _operating_json(found: Operating) -> Json:
    estimates = {key: each for key, each in found._asdict().items() if key != "simulated"}
    return {key: each.mean.tolist() for key, each in estimates.items()} | {
        "simulated": found.simulated,
        "errors": {key: each.error.tolist() for key, each in estimates.items()},
    }
