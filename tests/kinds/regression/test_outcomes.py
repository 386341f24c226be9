"""A new type of outcome needs only its own class. A made-up one shows it."""

from simulated import cohort
from stats.regression.test_families import Pairs

from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.editing import check
from bayesdesk.kinds.regression import editing
from bayesdesk.kinds.regression.kind import Regression
from bayesdesk.kinds.regression.outcomes import OUTCOMES
from bayesdesk.kinds.regression.outcomes.binary import BinaryOutcome
from bayesdesk.kinds.regression.outcomes.outcome import OutcomeModel
from bayesdesk.language.units import LOG_RATIO, PLAIN
from bayesdesk.output.json import result_json
from bayesdesk.output.screen import all_pages, answered
from bayesdesk.project.values import Belief, View


class Matched(OutcomeModel):
    """It has no intercept, and cannot predict a single patient."""

    has_intercept, size, effect_unit, shrinkage_unit = False, 1.0, LOG_RATIO, PLAIN
    choice = example = unnamed = model_name = "matched"
    effect_noun = interaction_noun = shrunk_noun = "matched ratio"
    directions, direction_field = BinaryOutcome.directions, BinaryOutcome.direction_field
    classical_method = width_in_words = shrinkage_in_words = r_family = ""

    def columns(self):
        return [self._y_column("Unused.")]

    def family(self, x, y, n, treated):
        return Pairs(x[: len(x) // 2 * 2])

    def shrinkage_belief(self):
        return Belief(family="half_normal", scale=1.0)

    def read_back(self, groups):
        return f"{len(groups)} groups"


def test_an_outcome_without_an_intercept_or_predictions_has_every_other_page(monkeypatch):
    monkeypatch.setitem(OUTCOMES, "matched", Matched)
    plain = Regression(cohort(80)).with_field(("outcome",), "matched")
    for analysis in (plain, editing.with_form(plain, shrinks=True, has_score=True)):
        kind = Regression(analysis)
        check(kind)
        scene = Scene(Result(kind), View())
        assert "The unadjusted matched ratio is" in answered(scene).answer.sentence
        pages = {key: make() for key, (_, make, *_) in all_pages(scene).items()}
        assert len(pages["model/table"].table.rows) == len(kind.terms) == 5
        assert not pages.keys() & {"predict", "model/check", "model/rivals"}
        [found] = result_json(scene.result)["results"]
        assert "age" in found["posterior"] and "intercept" not in found["posterior"]
        assert "intercept" not in kind.describe(analysis.priors[0]).sentence
