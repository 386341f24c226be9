"""Random analyses of every kind, from ordinary to extreme, as a project file would state them."""

import math

_SCAN = {"name": "Scan", "sensitivity": 0.8, "specificity": 0.9, "result": "-"}


def analysis(rng, kind=None):
    """`rng` is a random.Random."""
    kind = kind or rng.choice(list(KINDS))
    options, parameters, row = KINDS[kind](rng)
    priors = [
        {"name": f"Prior {i}", "beliefs": {n: _belief(rng, on) for n, on in parameters().items()}}
        for i in range(rng.choice([1, 1, 2]))
    ]
    sizes = [0, 1, 3, 12, 45] if kind == "survival" else [0, 1, 1, 3]  # its rows are patients
    rows = [row() for _ in range(rng.choice(sizes))]
    options |= {"strata": "none"} if kind.startswith("two_") else {}
    return {
        "kind": kind,
        "priors": priors,
        "data": rows,
        "level": rng.choice([0.95, 0.5, 0.999]),
    } | options


def with_fuller_model(rng, kind):
    """With whichever the kind has of strata, a baseline, a dispersion and an SD for each group."""
    stated, row = analysis(rng, kind), KINDS[kind](rng)[2]
    stated["data"] = [row() for _ in range(rng.choice([0, 1, 2, 3, 6]))]
    stated |= {"strata": rng.choice(["auto", "rows", "none"])} if "strata" in stated else {}
    for beliefs in (prior["beliefs"] for prior in stated["priors"]):
        if kind in ("two_proportions", "two_rates") and "treatment" not in beliefs:
            beliefs["baseline"] = beliefs.pop("control")
        if "rate" in kind:
            beliefs["dispersion"] = _belief(rng, "positive")
        if kind == "two_means" and rng.random() < 0.8:
            beliefs |= {"sd_control": beliefs.pop("sd"), "sd_treatment": _belief(rng, "positive")}
    return stated


def _size(rng, low, high):
    return float(f"{10 ** rng.uniform(low, high):.3g}")


def _value(rng, on):
    if on == "unit":
        return rng.choice([round(rng.uniform(0.01, 0.99), 2), _size(rng, -5, -1)])
    return {"positive": _size(rng, -2, 2), "difference": round(rng.uniform(-0.5, 0.5), 2)}.get(
        on, round(rng.gauss(0, 20), 1)
    )


def _curve(rng, on):
    centre = _value(rng, on)
    choices = {
        "unit": [
            {"family": "beta", "a": _size(rng, -1, 3), "b": _size(rng, -1, 3)},
            {"family": "logit_normal", "mu": rng.uniform(-4, 4), "sigma": _size(rng, -1.5, 0.7)},
            {"family": "uniform"},
        ],
        "positive": [
            {"family": "gamma", "shape": _size(rng, -0.5, 2), "rate": _size(rng, -2, 2)},
            {
                "family": "log_normal",
                "mu": math.log(abs(centre) or 1),
                "sigma": _size(rng, -1.5, 0.7),
            },
            {"family": rng.choice(["half_normal", "half_cauchy"]), "scale": abs(centre) or 1},
        ],
    }
    spread = _size(rng, -2, -0.3) if on == "difference" else _size(rng, -1, 2)
    real = [
        {"family": "normal", "mean": centre, "sd": spread},
        {"family": "student_t", "df": 3, "location": centre, "scale": spread},
    ]
    return rng.choice(choices.get(on, real))


def _belief(rng, on):
    if on == "chance":
        return {"family": "point", "value": rng.choice([0, 0.5, 0.9, 1])}
    form = rng.random()
    if form < 0.1:
        return {"family": "point", "value": _value(rng, on)}
    if form < 0.2:
        return {"family": "log_uniform" if on == "positive" else "uniform"}
    if form < 0.3:
        return _curve(rng, on) | {rng.choice(["lower", "upper"]): _value(rng, on)}
    if form < 0.45:
        parts = [
            rng.choice([_curve(rng, on), {"family": "point", "value": _value(rng, on)}])
            for _ in range(2)
        ]
        return {
            "family": "mixture",
            "components": [part | {"weight": rng.random()} for part in parts],
        }
    return _curve(rng, on)


def _n(rng):
    return rng.choice([0, 1, 8, 60, 60, 900, 3_000_000])


def _counts(rng):
    n = _n(rng)
    return {"events": rng.choice([0, n, *[int(n * rng.random())] * 3]), "n": n}


def _events(rng):
    return {"events": _n(rng), "exposure": _size(rng, -1, 5)}


def _measured(rng):
    return {"n": _n(rng), "mean": _value(rng, "real"), "sd": _size(rng, -1, 2)}


def _arms(rng, group):
    return lambda: {"treatment": group(rng), "control": group(rng)}


def _two(rng, on, contrasts, **more):
    def parameters():
        name, scale = rng.choice([("treatment", on), *contrasts])
        return {"control": on, name: scale} | more

    return parameters


def _asked(rng, name, on, future):
    cut = _value(rng, on)
    linear = [{"name": "A", "gains": [-cut], "slope": 1}, {"name": "B", "gains": [0]}]
    regions = {
        "cuts": [cut],
        "actions": [{"name": "A", "gains": [-1, 2]}, {"name": "B", "gains": [0, 0]}],
    }
    decision = {"quantity": name, "more": 30} | rng.choice([regions, {"actions": linear}])
    thresholds = [cut, _value(rng, on)][: rng.choice([0, 1, 1, 2])]
    return {"thresholds": {name: thresholds}, "future": future, "decision": decision}


KINDS = {
    "proportion": lambda r: (
        _asked(r, "proportion", "unit", {"n": 20}),
        lambda: {"proportion": "unit"},
        lambda: _counts(r),
    ),
    "rate": lambda r: (
        _asked(r, "rate", "positive", {"exposure": 5}),
        lambda: {"rate": "positive"},
        lambda: _events(r),
    ),
    "effect": lambda r: (
        _asked(r, "effect", "positive", {"se": 0.3}),
        lambda: {"effect": "positive"},
        lambda: {"estimate": _size(r, -1, 1), "se": _size(r, -2, 0.3)},
    ),
    "mean": lambda r: (
        _asked(r, "mean", "real", {"n": 1}),
        lambda: {"mean": "real", "sd": "positive"},
        lambda: _measured(r),
    ),
    "two_proportions": lambda r: (
        _asked(r, "risk_difference", "difference", {"n": 20}),
        _two(
            r,
            "unit",
            [
                ("odds_ratio", "positive"),
                ("risk_ratio", "positive"),
                ("risk_difference", "difference"),
            ],
        ),
        _arms(r, _counts),
    ),
    "two_rates": lambda r: (
        _asked(r, "rate_ratio", "positive", {"exposure": 5}),
        _two(r, "positive", [("rate_ratio", "positive")]),
        _arms(r, _events),
    ),
    "two_means": lambda r: (
        _asked(r, "difference", "real", {"n": 1}),
        _two(r, "real", [("difference", "real")], sd="positive"),
        _arms(r, _measured),
    ),
    "survival": lambda r: (
        _asked(r, "hazard_ratio", "positive", None) | {"horizon": r.choice([None, 1, 30])},
        lambda: {"hazard_ratio": "positive"},
        lambda: {"time": _size(r, -2, 3), "event": r.random() < 0.7, "treated": r.random() < 0.5},
    ),
    "ordinal": lambda r: (
        _asked(r, "odds_ratio", "positive", None)
        | {"levels": list("abcd"), "good": r.choice([1, 3])},
        lambda: {"odds_ratio": "positive"},
        _arms(r, lambda rng: [_n(rng) for _ in range(4)]),
    ),
    "dose_finding": lambda r: (
        {"thresholds": {"dose_2": [_value(r, "unit")]}}
        | {"target": r.choice([0.05, 0.3, 0.6]), "cohorts": 4, "cohort_size": r.choice([1, 3])},
        lambda: {"power": "positive"},
        lambda: {
            "dose": r.randint(1, 5),
            "n": (n := r.choice([0, 1, 3, 600])),
            "events": r.randint(0, n),
        },
    ),
    "groups": lambda r: (
        _asked(r, "overall", "unit", None)
        | {"groups_are": r.choice(["wards", "baskets", "arms"]), "event_is": "bad"},
        lambda: {"overall": "unit", "tau": "positive", "alike": "chance", "alone": "unit"},
        lambda: _counts(r),
    ),
    "diagnostic": lambda r: (
        _asked(r, "ppv", "unit", {"n": 20}) | {"results": "+-", "further_tests": [_SCAN, _SCAN]},
        lambda: dict.fromkeys(("sensitivity", "specificity", "prevalence"), "unit"),
        lambda: {cell: _n(r) for cell in ("tp", "fn", "fp", "tn")},
    ),
}
