"""Several groups: which ward, subgroup, basket or arm really differs?"""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.description import Description
from bayesdesk.analysis.pages import Listed, OwnPages, Pages, Tab
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.sheets import FixedColumns, Importable
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.fields import Column
from bayesdesk.blocks.page import Assumption, Headline, KeyFigure, Page
from bayesdesk.kinds.groups import sheets, wording
from bayesdesk.kinds.groups.findings import Findings, chances_of_best, exact_posterior, findings
from bayesdesk.kinds.groups.model import MANY, GroupsModel
from bayesdesk.kinds.groups.rows import by_factor
from bayesdesk.kinds.groups.stored import GroupsAnalysis
from bayesdesk.language.units import a_or_an, capitalised, probabilities
from bayesdesk.output.json import MoreJson
from bayesdesk.priors.conflict import OwnChecks
from bayesdesk.project.values import Prior


class Groups(GroupsModel, Importable, OwnWording, OwnPages, OwnChecks, MoreJson):
    analysis_type = GroupsAnalysis
    manual = "kinds/groups.md"
    question = "Which group really differs?"
    description = "Wards, subgroups, baskets, or three or more arms."
    topic = Topic.MANY
    keywords = (
        "funnel plot, league table, ranks, outlier, wards, surgeons, hospitals, observed against "
        "expected, SMR, subgroup analysis, interaction, basket trial, EXNEX, shrinkage, borrowing, "
        "hierarchical model, three arms, multi-arm trial, best arm, ANOVA"
    )
    rows_are_batches = False

    def without_names(self, fewest: int) -> GroupsAnalysis | None:
        """A ward or surgeon says where a patient was. An arm, disease or subgroup does not."""
        rows = self.analysis.data
        kept = tuple(replace(row, label="") if 0 < row.n < fewest else row for row in rows)
        is_needed = self.sort == "wards" and kept != rows
        return replace(self.analysis, data=kept) if is_needed else None

    @classmethod
    def new(cls) -> GroupsAnalysis:
        return cls(GroupsAnalysis(title="Several groups", priors=(), data=())).with_default_prior()

    @property
    def size_label(self) -> str:  # type: ignore[override]
        return f"{capitalised(self.noun)}s"

    @property
    def history_on_request(self) -> bool:  # type: ignore[override]
        return len(self.analysis.data) > MANY

    def all_columns(self) -> list[Column]:
        label, *others = super().all_columns()
        name, headers = capitalised(self.noun), sheets.LABEL_HEADERS
        help = f"This {self.noun}'s name."
        return [
            dataclasses.replace(label, label=name, help=help, headers=headers, usual=True),
            *others,
        ]

    def sheet_spec(self) -> FixedColumns:
        return sheets.sheet_spec(self)

    def describe(self, prior: Prior) -> Description:
        from bayesdesk.kinds.groups.description import described

        return described(self)

    def read_back(self, start: int, stop: int) -> str:
        return wording.read_back(self, start, stop)

    def question_in_words(self) -> str:
        return wording.question(self)

    def _overview(self, scene: Scene) -> Findings | None:
        """With the first quantity on show, the answer is about all the groups."""
        return findings(self, scene) if scene.name == next(iter(self.quantities)) else None

    def headline(self, scene: Scene) -> Headline | None:
        found = self._overview(scene)
        return wording.headline(self, scene, found) if found else None

    def answer(self, scene: Scene) -> str | None:
        said = self.headline(scene)
        if said is None:
            return None
        return (
            f"There is {a_or_an(said.figure)} {said.words}. {said.estimate} {said.further}".strip()
        )

    def waiting_for(self, scene: Scene) -> str:
        untouched = scene.prior.stated == self.presets()[0].beliefs
        return self.without_data(scene) if untouched and not self.analysis.data else ""

    def without_data(self, scene: Scene) -> str:
        return f"Enter one {self.noun} to a row under Data, and the answer will follow."

    def key_figures(self, scene: Scene) -> tuple[KeyFigure, ...] | None:
        said = self.headline(scene)
        return (KeyFigure(said.figure, said.words, f"The {said.words}."),) if said else None

    def prior_answers(self, scene: Scene) -> tuple[str, tuple[str, ...]] | None:
        if (found := self._overview(scene)) is None:
            return None
        caption, chances = wording.under_each_prior(self, scene, found)
        return caption, tuple(probabilities(chances, (), scene.levels))

    def spread(self, scene: Scene) -> str | None:
        if len(scene.result.priors) < 2 or (found := self._overview(scene)) is None:
            return None
        return wording.spread(scene, wording.under_each_prior(self, scene, found)[1])

    def classical_in_words(self, scene: Scene) -> str | None:
        if (found := self._overview(scene)) is None:
            return None
        test = wording.difference_test(self, by_factor(found.groups).get(self.factor, []))
        by = f" by {self.factor}" * bool(self.factor)
        return test and f"Without the prior, the test that they differ{by} gives {test}."

    def assumptions(self, scene: Scene) -> list[Assumption]:
        return wording.assumptions(self, scene)

    def cautions(self, scene: Scene) -> list[str]:
        return wording.cautions(self, scene)

    def suspects(self, scene: Scene) -> list[str]:
        return [name for name in super().suspects(scene) if name == "overall"]

    def pages(self, scene: Scene) -> Pages:
        from bayesdesk.kinds.groups import funnel, pages, patients

        def listed(title: str, make: Callable[..., Page], tab: Tab, expert: bool = False) -> Listed:
            return Listed(title, partial(make, self, scene), tab, expert)

        found = {"groups/forest": listed(f"Each {self.noun}", pages.forest_page, "answer")}
        if self.sort == "wards":
            found["groups/funnel"] = listed("Funnel plot", funnel.funnel_page, "answer")
        if self.sort in ("wards", "arms"):
            found["groups/ranks"] = listed("Ranks", pages.ranks_page, "answer")
        found["groups/table"] = listed(f"All the {self.noun}s", pages.table_page, "answer", True)
        if self.sort != "subgroups":
            found["groups/gaps"] = listed("Differences", patients.differences_page, "patients")
        if len(scene.result.priors) > 1:
            found["groups/priors"] = listed(f"By {self.noun}", pages.priors_page, "priors")
        return found | {"compare/tipping": listed("Tipping point", pages.tipping_page, "priors")}

    def more_output(self) -> dict[str, Any]:
        tests = {name: self.pooled(groups) for name, groups in by_factor(self.informative).items()}
        return {
            "factor": self.factor,
            "heterogeneity": [
                {"factor": name, "q": test.q, "p_value": test.p_value}
                for name, test in tests.items()
                if test
            ],
        }

    def more_results(self, scene: Scene) -> dict[str, Any]:
        """Each list has an entry for every row, which is null where that row has none."""
        found, posterior = findings(self, scene), exact_posterior(scene)
        if posterior.problem:
            return dict.fromkeys(("alike", "best"))

        def by_row(entries: dict[int, Any]) -> list[Any]:
            return [entries.get(row) for row in range(len(self.analysis.data))]

        def of_groups(key: str) -> dict[int, float]:
            pairs = zip(found.groups, getattr(found, key), strict=True) if found else ()
            return {group.row: value for group, value in pairs}

        best = self.higher_is() and chances_of_best(posterior, self.higher_is() == "better")
        alike = {group.row: posterior.alike for group in self.groups} | of_groups("alike")
        return {
            "alike": by_row(alike),
            "best": by_row(best) if best else None,
            "typical": found and found.typical,
            "concluded": by_row(of_groups("chances")),
        }

    def more_exploration(self, scene: Scene) -> dict[str, Any]:
        from bayesdesk.kinds.groups.findings import tips
        from bayesdesk.kinds.groups.pages import ranks_of

        if findings(self, scene) is None:
            return {}
        return {
            "ranks": [
                {"row": row + 1, "median": middle, "interval": [low, high]}
                for row, (low, middle, high) in sorted(ranks_of(self, scene).items())
            ],
            "tips": [
                {"row": tip.group.row + 1, "alike": tip.setting, "holds_below": tip.holds_below}
                | {"conclusion": tip.conclusion}
                for tip in tips(self, scene) or ()
            ],
        }
