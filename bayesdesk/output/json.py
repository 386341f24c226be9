"""Results as JSON: the output of `bayesdesk run --json`."""

import math
from typing import Any

from bayesdesk.analysis.beliefs.misfit import misfit_json
from bayesdesk.analysis.quantity import chance_of, margin_claims
from bayesdesk.analysis.result import Checkpoint, PriorResult, Result, carry_on
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.series import Series, all_series
from bayesdesk.bedside.treatment_words import wording_of
from bayesdesk.priors.worth import by_elir, by_moments
from bayesdesk.project.values import View
from bayesdesk.stats.distributions.summary import Summary, Track

Json = dict[str, Any]


class MoreJson:
    """The capability of adding to what `run --json` prints."""

    def more_output(self) -> Json:
        """Further entries for `run --json`."""
        return {}

    def more_results(self, scene: Scene) -> Json:
        """Further entries for each prior in `run --json`."""
        return {}

    def more_exploration(self, scene: Scene) -> Json:
        """Further entries for each prior in `run --json --explore`."""
        return {}


def result_json(result: Result, history: bool = False) -> Json:
    """Numbers that do not exist may be NaN or infinite here; the encoder writes them as null.

    `history` asks for one that is slow to compute. Any other is always there.
    """
    classical = result.classical(result.rows)
    charts = {each.quantity: _chart(each) for each in all_series(result.kind, result.rows)}
    return {
        "kind": result.kind.name(),
        "title": result.analysis.title,
        "level": result.analysis.level,
        "thresholds": result.analysis.thresholds,
        "classical": {name: vars(each) for name, each in classical.items()},
        **({"row_by_row": charts} if charts else {}),
        **result.kind.capability(MoreJson).more_output(),
        "results": [prior_json(result, index, history) for index in range(len(result.priors))],
    }


def _chart(series: Series) -> list[Json]:
    chart = series.chart
    return [
        {
            "name": name,
            "events": series.events[i],
            "size": series.sizes[i],
            "after_change": bool(series.after[i]),
            "expected": chart.expected[i],
            "limits_95": chart.limits[i, :2].tolist(),
            "limits_99_8": chart.limits[i, 2:].tolist(),
            "tail": chart.tail[i],
            "dispersion": chart.dispersion[i],
        }
        for i, name in enumerate(series.plain_names)
    ]


def prior_json(result: Result, index: int, history: bool = False) -> Json:
    prior, rows, names = result.priors[index], result.rows, list(result.kind.quantities)
    mixtures = [name for name, belief in prior.stated.items() if belief.family == "mixture"]
    weights = {name: prior.after(rows).weights(name) for name in mixtures}
    scene = Scene(result, View(prior=index))
    return {
        "name": prior.prior.name,
        "primary": index == result.analysis.primary,
        "assumed": [each.text for each in wording_of(scene).assumptions(scene)],
        "prior": {name: _summary(prior, name, 0) for name in names},
        "posterior": {name: _summary(prior, name, rows) for name in names},
        "history": history_json(prior, list(result.kind.main_quantities), carry_on)
        if history or not result.kind.history_on_request
        else [],
        "predictive": _summary(prior, "predictive", rows),
        "prior_predictive": _summary(prior, "predictive", 0),
        "fitted": {name: each.fitted for name, each in prior.resolved.items()},
        "misfit": {
            name: misses
            for name, belief in prior.stated.items()
            if (misses := misfit_json(belief, result.kind.quantities[name]))
        },
        "weights": {name: each.tolist() for name, each in weights.items() if each is not None},
        "worth": {
            name: {"elir": by_elir(prior, name), "moment": by_moments(prior, name)}
            for name in prior.beliefs
        },
        **({"chances": chances} if (chances := _chances(prior)) else {}),
        "log_bayes_factor": result.log_bayes_factor(index),
        **({"plan": _plan(result, index)} if result.analysis.plan else {}),
        **result.kind.capability(MoreJson).more_results(scene.underlying),
    }


def _plan(result: Result, index: int) -> Json:
    from bayesdesk.planning.json import plan_json  # not needed at start-up

    return plan_json(result, index)


def _summary(prior: PriorResult, name: str, upto: int) -> Json | None:
    return summary_json(prior.summary(name, upto), len(prior.kind.thresholds(name)))


def summary_json(summary: Summary | None, count: int) -> Json | None:
    """`count` is the number of the user's thresholds, which come first among the summary's."""
    if summary is None:
        return None
    mean, sd = summary.moments
    return {
        "mean": mean,
        "sd": sd,
        "median": summary.median,
        "mode": summary.modes[0] if summary.modes else None,
        "quartiles": summary.quartiles,
        "interval": summary.interval,
        "hpd": summary.hpd,
        "below": summary.below[:count],
        "above": summary.above[:count],
        "between": [summary.between(i, i + 1) for i in range(count - 1)],
    }


def _chances(prior: PriorResult) -> Json:
    """Benefit, harm and the margins, for each quantity that compares two groups."""
    found = {}
    for name, quantity in prior.kind.quantities.items():
        if quantity.contrast and (summary := prior.summary(name, prior.rows)):
            claims = margin_claims(quantity, prior.kind.analysis.margins.get(name))
            found[name] = {key: chance_of(claim, summary) for key, claim in claims.items()}
    return found


def history_json(
    prior: PriorResult, names: list[str], checkpoint: Checkpoint, last_only: bool = False
) -> list[Json]:
    history: list[Json] = [{"row": upto} for upto in prior.steps[-1 if last_only else 0 :]]
    for name in names if history else []:
        if last_only:
            track = Track.of_step(prior.summary(name, prior.rows), len(prior.kind.marks(name)))
        else:
            track = prior.track(name, checkpoint)
        parts, count = (track.quantiles, track.below, track.above), len(prior.kind.thresholds(name))
        columns = (part[-len(history) :].tolist() for part in parts)
        for step, (low, median, high), below, above in zip(history, *columns, strict=True):
            found = {
                "median": median,
                "interval": [low, high],
                "below": below[:count],
                "above": above[:count],
            }
            step[name] = None if math.isnan(median) else found
    return history


def plain_number(value: Any) -> float:
    """Tells the JSON encoder what to do with a NumPy number."""
    return float(value)
