"""Regression: the fitted model with its words, pages and checks.

The pages and the fitting methods are imported on first use, which saves the start page 50 ms.
"""

from typing import Any

import numpy as np

from bayesdesk.analysis.description import Description
from bayesdesk.analysis.pages import OwnPages, Pages
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.page import Assumption
from bayesdesk.kinds.regression import wording
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.kinds.regression.stored import RegressionAnalysis
from bayesdesk.kinds.regression.terms import SCORE
from bayesdesk.output.json import MoreJson
from bayesdesk.priors.conflict import OwnChecks
from bayesdesk.project.values import Prior

# A belief is checked in full if the usual regression lies this many SDs from what it expected.
_SUSPECT, _MOST_SUSPECTS = 1.3, 3


class Regression(FittedRegression, OwnWording, OwnPages, OwnChecks, MoreJson):
    analysis_type = RegressionAnalysis
    manual = "kinds/regression.md"
    question = "Does it survive adjustment?"
    description = "Regression on a table of patients, and a prediction for a new one."
    topic = Topic.MANY
    keywords = (
        "regression, logistic regression, linear regression, Poisson regression, multivariable, "
        "multivariate, adjusted odds ratio, confounding, covariates, ANCOVA, risk factors, "
        "prediction model, Cox regression, adjusted hazard ratio, ordinal regression, "
        "proportional odds, adjusted for baseline"
    )
    rows_are_batches = False
    history_on_request = True

    def suspects(self, scene: Scene) -> list[str]:
        """The beliefs to check for conflict. Each check is a fit, so they are screened first."""
        classical, gaps = scene.result.classical(scene.stop), {}
        for name, belief in scene.prior.beliefs.items():
            usual, is_own = (
                classical.get(name),
                scene.prior.stated[name] != self.quantities[name].vague,
            )
            if not belief.proper:
                continue
            if (
                name in self.posterior(scene).index
                and usual
                and usual.se
                and usual.estimate is not None
            ):
                low, middle, high = belief.quantile(np.array([0.16, 0.5, 0.84]))
                gaps[name] = abs(usual.estimate - middle) / np.hypot(usual.se, (high - low) / 2)
            elif is_own:
                gaps[name] = _SUSPECT
        worst = sorted(gaps, key=lambda name: -gaps[name])[:_MOST_SUSPECTS]
        return [name for name in worst if gaps[name] >= _SUSPECT]

    def more_output(self) -> dict[str, Any]:
        omitted = wording.omissions(self, len(self.analysis.data))
        reasons = [{"reason": why, "rows": (rows + 1).tolist()} for why, rows in omitted]
        return {"rows": {"used": int(self.usable.sum()), "left_out": reasons}}

    def more_results(self, scene: Scene) -> dict[str, Any]:
        from bayesdesk.kinds.regression.rivals import compared

        fit, found = (
            self.posterior(scene).fit,
            compared(self, scene) if self.analysis.rivals and self.is_pointwise else None,
        )
        return {"method": fit and vars(fit.method), "rivals": found and found.as_json()}

    # The words

    def read_back(self, start: int, stop: int) -> str:
        return wording.read_back(self, start, stop)

    def answer(self, scene: Scene) -> str:
        return wording.answer(self, scene)

    def waiting_for(self, scene: Scene) -> str:
        if not self.analysis.data and not self.analysis.predictors:
            return self.without_data(scene)
        if not (self.effects or self.outcome.has_intercept):
            return (
                "This model compares patients, so it needs a predictor. Tick one under Predictors."
            )
        if scene.name == "shrinkage" and "shrinkage" not in scene.prior.beliefs:
            return "Only a shrinkage prior has a typical effect. Choose one from “Add a prior”."
        if scene.name in scene.prior.beliefs:
            return ""
        if scene.name == SCORE and self.fullest.has_score:
            return "Only a fully adjusted shrinkage prior has a propensity score."
        if scene.name == "sd":
            return "Under this prior each group has its own SD. Choose one of those."
        return ""

    def without_data(self, scene: Scene) -> str:
        return "Import or paste a table with a row for each patient, and the answer will follow."

    def assumptions(self, scene: Scene) -> list[Assumption]:
        from bayesdesk.kinds.regression.assumptions import assumptions

        return assumptions(self, scene)

    def cautions(self, scene: Scene) -> list[str]:
        return wording.cautions(self, scene)

    def describe(self, prior: Prior) -> Description:
        from bayesdesk.kinds.regression.description import description

        return description(self)

    def pages(self, scene: Scene) -> Pages:
        from bayesdesk.kinds.regression.pages import pages

        return pages(self, scene)
