"""Meta-analysis: what do several studies say together?"""

from collections.abc import Callable
from functools import partial
from typing import Any

from bayesdesk.analysis.description import Description
from bayesdesk.analysis.pages import Listed, OwnPages, Pages, Tab
from bayesdesk.analysis.pages.update import update_page
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.page import Assumption, Page
from bayesdesk.kinds.meta_analysis import wording
from bayesdesk.kinds.meta_analysis.model import MetaModel
from bayesdesk.kinds.meta_analysis.question import MetaAnalysisAnalysis
from bayesdesk.output.json import MoreJson
from bayesdesk.priors.conflict import OwnChecks
from bayesdesk.priors.evidence import Heterogeneous
from bayesdesk.project.values import Prior, View


class MetaAnalysis(MetaModel, OwnWording, OwnPages, OwnChecks, MoreJson, Heterogeneous):
    analysis_type = MetaAnalysisAnalysis
    manual = "kinds/meta-analysis.md"
    question = "What do several studies say together?"
    description = "A meta-analysis, or earlier studies turned into a prior."
    topic = Topic.PUBLISHED
    keywords = (
        "meta-analysis, forest plot, systematic review, pooled, random effects, fixed effect, "
        "heterogeneity, historical controls, meta-analytic predictive prior, MAP prior"
    )
    size_label = "Studies"
    rows_are_batches = False
    heterogeneity = "tau"

    @classmethod
    def new(cls) -> MetaAnalysisAnalysis:
        blank = MetaAnalysisAnalysis(
            title="Meta-analysis", priors=(), data=(), view=View(page="studies")
        )
        return cls(blank).with_default_prior()

    def more_output(self) -> dict[str, Any]:
        pooled, common = (f(len(self.analysis.data)) for f in (self.pooled, self.mantel_haenszel))
        keys = "q", "p_value", "i_squared"
        return {
            "heterogeneity": pooled and {key: getattr(pooled, key) for key in keys},
            "mantel_haenszel": common and vars(common),
        }

    def more_exploration(self, scene: Scene) -> dict[str, Any]:
        from bayesdesk.kinds.meta_analysis import heterogeneity_pages

        return heterogeneity_pages.as_json(self, scene)

    def describe(self, prior: Prior) -> Description:
        from bayesdesk.kinds.meta_analysis.description import described

        return described(self._listed, self.plain.scale, self.is_sparse)

    def read_back(self, start: int, stop: int) -> str:
        return wording.read_back(self, start, stop)

    def answer(self, scene: Scene) -> str:
        return wording.answer(self, scene)

    def waiting_for(self, scene: Scene) -> str:
        untouched = any(scene.prior.stated == preset.beliefs for preset in self.presets())
        return self.without_data(scene) if untouched and not self.analysis.data else ""

    def without_data(self, scene: Scene) -> str:
        return "Enter one study to a row under Data, and the answer will follow."

    def assumptions(self, scene: Scene) -> list[Assumption]:
        return wording.assumptions(self, scene)

    def cautions(self, scene: Scene) -> list[str]:
        return wording.cautions(self, scene) + self.reports.cautions(scene)

    def pages(self, scene: Scene) -> Pages:
        from bayesdesk.kinds.meta_analysis import heterogeneity_pages, map_prior, study_pages

        def listed(title: str, make: Callable[..., Page], tab: Tab, expert: bool = False) -> Listed:
            return Listed(title, partial(make, self, scene), tab, expert)

        return {
            "studies/forest": listed("Forest plot", study_pages.forest_page, "answer"),
            "studies/table": listed("Each study", study_pages.table_page, "answer", True),
            "studies/spread": listed("Heterogeneity", heterogeneity_pages.spread_page, "check"),
            "studies/without": listed("Leave one out", study_pages.without_page, "check"),
            "studies/common": listed(
                "Common effect", heterogeneity_pages.common_page, "check", True
            ),
            "as_prior": listed("Use as prior", map_prior.prior_page, "next"),
            "studies/new": Listed(
                "A new study", lambda: update_page(scene.about("new_study")), "patients"
            ),
        }

    def classical_interval(self, upto: int) -> str:
        method = "Mantel–Haenszel" if self.is_sparse else "DerSimonian–Laird"
        return f"confidence interval ({method})"
