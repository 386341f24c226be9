"""What a project file holds for several groups."""

from typing import Literal

from msgspec.structs import force_setattr

from bayesdesk.kinds.common.binomial import EventIs
from bayesdesk.kinds.common.comparison import Comparison
from bayesdesk.kinds.common.measurements import HigherIs
from bayesdesk.kinds.meta_analysis.studies import StudyRow
from bayesdesk.project.values import View

Sort = Literal["wards", "subgroups", "baskets", "arms"]
Measure = Literal[
    "proportion", "rate", "observed_expected", "mean",
    "odds_ratio", "risk_ratio", "hazard_ratio", "difference", "standardised_difference",
]  # fmt: skip

MAX_GROUPS = 1000
# The measures of one group by itself. Any other is a treatment's effect within a subgroup.
SINGLE: dict[Measure, str] = {
    "proportion": "proportion",
    "rate": "rate",
    "observed_expected": "observed against expected",
    "mean": "mean",
}
NOUNS: dict[Sort, str] = {
    "wards": "group",
    "subgroups": "subgroup",
    "baskets": "basket",
    "arms": "arm",
}


class GroupRow(StudyRow, frozen=True, kw_only=True):
    """One group: a row of a meta-analysis, or else events with their exposure, or a mean."""

    factor: str = ""  # subgroups of one factor share no patients, and are fitted together
    exposure: float = 0
    expected: float = 0
    mean: float | None = None
    sd: float | None = None


class GroupsAnalysis(Comparison, frozen=True, kw_only=True, tag="groups"):
    model_options = ("standard", "margin")

    data: tuple[GroupRow, ...]
    future: None = None
    view: View = View(page="groups/forest")
    groups_are: Sort = "wards"  # with the measure of an effect, they are always subgroups
    measure: Measure = "proportion"
    entry: Literal["counts", "means", "estimates"] | None = None  # None follows the data
    event_is: EventIs = "unstated"
    higher_is: HigherIs = "unstated"
    unit: str = ""  # of a mean or a difference
    per: float = 1
    exposure_unit: str = ""
    standard: float | None = None  # what every ward or basket is judged against
    margin: float | None = None  # by which an arm must beat the control
    factor: str = ""  # the one that `overall` and `tau` are about; or else the one differing most

    def __post_init__(self) -> None:
        if (self.groups_are == "subgroups") == (self.measure in SINGLE):  # the measure decides
            force_setattr(self, "groups_are", "wards" if self.measure in SINGLE else "subgroups")
