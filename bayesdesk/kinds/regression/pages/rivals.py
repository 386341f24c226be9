"""The page on which rival models are stated and compared."""

from itertools import count as numbers

from msgspec.structs import replace

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Button, Page, Table
from bayesdesk.kinds.regression.checking import MAX_RIVALS
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.kinds.regression.rivals import RivalComparison, RivalScore, compared
from bayesdesk.kinds.regression.stored import RegressionAnalysis
from bayesdesk.language.units import count

# A lead is clear from this many points and this many SEs: Sivula et al. found that smaller
# differences have unreliable SEs.
_CLEAR_POINTS, _CLEAR_SES = 4, 2


def _with_rival(analysis: RegressionAnalysis) -> RegressionAnalysis:
    """The analysis with one more rival: her model without its last interaction or predictor."""
    main, taken = analysis.main, {rival.name for rival in analysis.rivals}
    name = next(name for name in map("Rival {}".format, numbers(1)) if name not in taken)
    last = [each for each in main.predictors if each != analysis.treatment][-1:]
    if main.interactions:
        rival = replace(main, name=name, interactions=main.interactions[:-1])
    else:
        rival = replace(
            main, name=name, predictors=tuple(p for p in main.predictors if p not in last)
        )
    return replace(analysis, rivals=(*analysis.rivals, rival))


def rivals_page(kind: FittedRegression, scene: Scene) -> Page:
    analysis = kind.analysis
    buttons = [Button("Add a rival", _with_rival)] * (len(analysis.rivals) < MAX_RIVALS)
    if not analysis.rivals:
        text = (
            "Would other predictors foretell the outcome better? A rival model is scored by "
            "predicting each patient from all the others."
        )
        return Page(text=text, buttons=tuple(buttons))
    buttons.append(Button("Remove the last", lambda a: replace(a, rivals=a.rivals[:-1])))
    found = compared(kind, scene)
    note = (
        "Points are the log probability that a model gave to each patient's outcome when it was "
        "left out (elpd). The shares are the mix that predicts best (stacking), not probabilities."
    )
    hint = "Tick what each rival holds. The averaged prediction is under Predict."
    text = _verdict(found, int(kind.usable[: scene.stop].sum()))
    return Page(
        text=text, table=_table(analysis, found), note=note, hint=hint, buttons=tuple(buttons)
    )


def _table(analysis: RegressionAnalysis, found: RivalComparison) -> Table:
    models = [entry.model for entry in found.entries]
    rows = [
        ("Points behind (SE)", *(_behind(found, entry) for entry in found.entries)),
        (
            "Share in the average",
            *(
                "–" if e.problem else f"{w:.0%}"
                for e, w in zip(found.entries, found.weights, strict=True)
            ),
        ),
    ]
    pairs = {frozenset(pair): pair for model in reversed(models) for pair in model.interactions}
    fields = {}
    for names in (*((each.name,) for each in analysis.predictors), *pairs.values()):
        held = [
            set(names) in map(set, m.interactions) if names[1:] else names[0] in m.predictors
            for m in models
        ]
        for index in range(len(analysis.rivals)):
            fields[len(rows), index + 2] = Field(
                ("rivals", index, "holds", *names), "Rival", "tick"
            )
        rows.append((" × ".join(names), *("yes" if each else "no" for each in held)))
    return Table(("", *(model.name for model in models)), tuple(rows), fields=fields)


def _behind(found: RivalComparison, entry: RivalScore) -> str:
    gap = found.behind(entry)
    return (
        "no score"
        if gap is None
        else "best"
        if entry is found.best
        else "{:,.1f} ({:,.1f})".format(*gap)
    )


def _verdict(found: RivalComparison, usable: int) -> str:
    best, said = found.best, []
    gaps = [gap for e in found.entries if e is not best and (gap := found.behind(e))]
    if gaps:
        clear = all(gap > max(_CLEAR_POINTS, _CLEAR_SES * se) for gap, se in gaps)
        how = "clearly best" if clear else "best, but by too little to be sure"
        said.append(f"“{best.model.name}” predicts {how}.")
    if found.rows < usable:
        said.append(
            f"All are judged on the {count(found.rows)} rows that are complete for every model."
        )
    if found.unpredictable:
        said.append(
            f"Those that a model cannot predict ({count(found.unpredictable)}) count for none."
        )
    return " ".join(said + [f"“{e.model.name}”: {e.problem}" for e in found.entries if e.problem])
