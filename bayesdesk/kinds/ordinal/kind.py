"""An ordered outcome in two groups: does treatment shift patients along a scale?

The log odds of a level or better are that cut's own, ± half the log of one common odds ratio.
"""

from bayesdesk.analysis.description import Description
from bayesdesk.analysis.pages import OwnPages, Pages
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.trial import Plannable
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.page import Assumption, Headline
from bayesdesk.kinds.ordinal import description, pages, wording
from bayesdesk.kinds.ordinal.fitting import FittedOrdinal
from bayesdesk.kinds.ordinal.stored import OrdinalAnalysis
from bayesdesk.kinds.ordinal.trial import OrdinalTrial
from bayesdesk.project.values import Prior


class Ordinal(FittedOrdinal, OwnWording, OwnPages, Plannable):
    analysis_type = OrdinalAnalysis
    manual = "kinds/ordinal.md"
    question = "Do patients do better on a scale?"
    description = "Two groups, graded: Rankin, Glasgow, WHO, or your own levels."
    topic = Topic.TWO_GROUPS
    keywords = (
        "ordinal, ordered outcome, shift analysis, proportional odds, common odds ratio, "
        "modified Rankin scale, mRS, Glasgow Outcome Scale, GOSE, WHO scale, Likert, grade, "
        "Mann-Whitney test, Wilcoxon rank-sum test, stroke, disability, Grotta bars"
    )

    def read_back(self, start: int, stop: int) -> str:
        return wording.read_back(self, start, stop)

    def answer(self, scene: Scene) -> str:
        return wording.answer(self, scene)

    def headline(self, scene: Scene) -> Headline | None:
        return wording.headline(self, scene)

    def waiting_for(self, scene: Scene) -> str:
        return wording.waiting_for(self, scene)

    def assumptions(self, scene: Scene) -> list[Assumption]:
        return wording.assumptions(self, scene)

    def cautions(self, scene: Scene) -> list[str]:
        return wording.cautions(self, scene)

    def pages(self, scene: Scene) -> Pages:
        return pages.pages(self, scene)

    def describe(self, prior: Prior) -> Description:
        return description.describe(self)

    def trial(self) -> OrdinalTrial:
        return OrdinalTrial(self)
