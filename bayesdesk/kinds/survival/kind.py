"""Survival: the model with its words, pages and plan."""

from typing import Any

from bayesdesk.analysis.description import Description
from bayesdesk.analysis.pages import OwnPages, Pages
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.trial import Plannable, Trial
from bayesdesk.analysis.wording import OwnWording, plain_headline
from bayesdesk.blocks.page import Assumption, Headline
from bayesdesk.kinds.common.comparison import ARMS
from bayesdesk.kinds.survival import description, pages, wording
from bayesdesk.kinds.survival.model import SurvivalModel
from bayesdesk.kinds.survival.question import SURVIVAL
from bayesdesk.kinds.survival.stored import SurvivalAnalysis
from bayesdesk.kinds.survival.trial import EventTrial
from bayesdesk.output.json import MoreJson
from bayesdesk.priors.conflict import OwnChecks
from bayesdesk.project.values import Prior
from bayesdesk.stats.models.survival.curves import medians_of


class Survival(SurvivalModel, OwnWording, OwnPages, OwnChecks, Plannable, MoreJson):
    analysis_type = SurvivalAnalysis
    manual = "kinds/survival.md"
    question = "How long until it happens?"
    description = "Survival: times to an event, some censored, in two groups or one."
    topic = Topic.TWO_GROUPS
    keywords = (
        "survival, time to event, Kaplan-Meier, Cox, log-rank, hazard ratio, HR, censoring, median "
        "survival, overall survival, progression-free, restricted mean, RMST, follow-up, relapse"
    )
    rows_are_batches = False

    def read_back(self, start: int, stop: int) -> str:
        return wording.read_back(self, start, stop)

    def leading(self, scene: Scene) -> Scene:
        return wording.leading(self, scene)

    def answer(self, scene: Scene) -> str:
        return wording.answer(self, scene)

    def headline(self, scene: Scene) -> Headline:
        return plain_headline(scene, wording.brief_answer(self, scene))

    def waiting_for(self, scene: Scene) -> str:
        return wording.waiting_for(self, scene)

    def without_data(self, scene: Scene) -> str:
        return "Import, paste or type a row for each patient, and the answer will follow."

    def classical_in_words(self, scene: Scene) -> str | None:
        return wording.classical(self, scene)

    def classical_interval(self, upto: int) -> str:
        return "Kaplan–Meier confidence interval"

    def assumptions(self, scene: Scene) -> list[Assumption]:
        return wording.assumptions(self, scene)

    def cautions(self, scene: Scene) -> list[str]:
        return wording.cautions(self, scene)

    def pages(self, scene: Scene) -> Pages:
        return pages.pages(self, scene)

    def describe(self, prior: Prior) -> Description:
        return description.description(self)

    def trial(self) -> Trial | None:
        return None if self.is_one_group else EventTrial(self)

    def _medians(self, times: list[list[float | None]]) -> dict[str, Any]:
        names = (SURVIVAL,) if self.is_one_group else ARMS
        return {
            name: {"median": median, "interval": [low, high]}
            for name, (low, median, high) in zip(names, times, strict=True)
        }

    def more_output(self) -> dict[str, Any]:
        known = self.cohort.at(len(self.analysis.data))
        medians = self._medians([each.median(self.analysis.level) for each in known.groups])
        found = {"horizon": self.horizon, "time_unit": self.analysis.time_unit}
        found |= {"kaplan_meier_medians": medians}  # type: ignore[dict-item]
        if self.is_one_group:
            return found
        test, check = known.samples.log_rank, known.samples.proportionality
        return {
            **found,
            "log_rank": test and {"statistic": test[0], "p_value": test[1]},
            "proportional_hazards": {"p_value": check, "doubted": known.hazards_differ},
        }

    def more_results(self, scene: Scene) -> dict[str, Any]:
        medians = list(map(medians_of, self.bands(scene)))
        found = {"leads": self.leading(scene).name, "medians": self._medians(medians)}
        if scene.clock:
            found["step_times"] = scene.clock.elapsed[scene.prior.steps].tolist()
        return found
