"""A regression's own pages."""

from collections.abc import Callable
from functools import partial

from bayesdesk.analysis.pages import Listed, Pages
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Button, Page
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.kinds.regression.pages import curve, effects, fit_check, predict, predictors, rivals

_NOTHING = Page(
    text="Import a table with a row for each patient (Data → Import Data), or paste one. "
    "You then pick the outcome and the predictors.",
    buttons=(Button("Import a table…", imports=True),),
)


def pages(kind: FittedRegression, scene: Scene) -> Pages:
    def of_fit(make: Callable[[FittedRegression, Scene], Page]) -> Callable[[], Page]:
        def page() -> Page:
            if not kind.analysis.data and not kind.analysis.predictors:
                return _NOTHING
            if not scene.has_data or kind.posterior(scene).fit is None:
                return Page(
                    text="There is no answer yet. The model can be changed under Predictors."
                )
            return make(kind, scene)

        return page

    found: Pages = {
        "model/effects": Listed("Forest plot", of_fit(effects.forest_page)),
        "model/table": Listed("Each effect", of_fit(effects.table_page), expert=True),
        "model/predictors": Listed("Predictors", partial(predictors.predictors_page, kind, scene)),
    }
    if kind.is_pointwise:
        if kind.analysis.treatment:
            found["model/treatment"] = Listed(
                "Treatment", of_fit(effects.treatment_page), "patients"
            )
        found["model/curve"] = Listed("Fitted curve", of_fit(curve.curve_page), expert=True)
        found["model/check"] = Listed("Fit check", of_fit(fit_check.check_page), "check")
        found["model/rivals"] = Listed("Rival models", of_fit(rivals.rivals_page), "check")
    found["model/rows"] = Listed(
        "Rows used", partial(predictors.rows_page, kind, scene), "check", True
    )
    if kind.future_fields():
        found["predict"] = Listed("Predict", partial(predict.patient_page, kind, scene), "patients")
    elif kind.is_pointwise:
        waiting = Page(text="Once the model has predictors, it can predict for a new patient.")
        found["predict"] = Listed("Predict", lambda: waiting, "patients")
    return found
