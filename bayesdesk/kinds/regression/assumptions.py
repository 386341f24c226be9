"""What a regression assumes of the spread and of shrinkage, and the one step that changes each."""

from typing import cast

import numpy as np
from scipy import special

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Assumption
from bayesdesk.kinds.regression.editing import with_form
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.kinds.regression.quantities import arm_names
from bayesdesk.kinds.regression.terms import ModelForm, treatment_column
from bayesdesk.stats.regression.classical import residuals_by_group
from bayesdesk.stats.regression.families.gaussian import Gaussian

_SURPRISING = 0.01  # a two-sided p-value
_UNLIKE = 1.25  # a smaller ratio of SDs moves an interval too little to mention


def assumptions(kind: FittedRegression, scene: Scene) -> list[Assumption]:
    form, fullest = ModelForm.of(scene.prior.beliefs, kind.terms), kind.fullest

    def said(text: str, offer: str, doubted: bool = False, **change: bool) -> Assumption:
        if scene.prior.prior.lock or not offer:
            return Assumption(text, doubted=doubted)
        return Assumption(text, offer, lambda analysis: with_form(analysis, **change), doubted)

    found = list(kind.kept(("assumed", scene.stop), lambda: _of_outcome(kind, scene)))
    if form.has_score:
        text = "Effects are shrunk, but the treatment stays fully adjusted."
        found.append(said(text, "Do not shrink", shrinks=False))
    elif form.shrinks and fullest.has_score:
        text = "Every other effect is shrunk, which weakens the treatment's adjustment."
        is_unbalanced = scene.has_data and _is_unbalanced(kind, scene)
        text += " These groups differ, so the answer may be confounded." * is_unbalanced
        found.append(said(text, "Adjust it fully", is_unbalanced, has_score=True))
    elif form.shrinks:
        text = "Every effect is shrunk, to predict well. Name a treatment to adjust it fully."
        found.append(said(text, "Do not shrink", shrinks=False))
    if form.two_sds:
        text, level = "Each group has its own SD.", _level_group(kind, scene)
        if level:
            text += f" The values with {level} are all the same, which holds other effects at 0."
        found.append(said(text, "Use one SD", bool(level), two_sds=False))
    elif fullest.two_sds:
        seen = _unlike_sds(kind, scene) if scene.has_data else ""
        text = f"Both groups share one SD{seen}."
        found.append(said(text, "Give each its own", bool(seen), two_sds=True))
    return found


def _of_outcome(kind: FittedRegression, scene: Scene) -> list[Assumption]:
    usual = scene.result.classical(scene.stop)
    by_label = {term.label: usual[term.key] for term in kind.terms}
    return kind.outcome.assumptions(kind.data(scene.stop, two_sds=kind.form.two_sds), by_label)


def _level_group(kind: FittedRegression, scene: Scene) -> str:
    """A group whose values are identical, and so many that they outweigh the belief on its SD."""
    if not kind.covariates(kind.terms):
        return ""
    data, names = (
        kind.data(scene.stop, two_sds=True),
        arm_names(kind.by_name[kind.analysis.treatment]),
    )
    assert isinstance(data, Gaussian)
    treated = data.group_of(data.x) == 1
    groups = zip(names, (data.y[treated], data.y[~treated]), strict=True)
    return next((name for name, y in groups if len(y) > 3 and not np.ptp(y)), "")


def _unlike_sds(kind: FittedRegression, scene: Scene) -> str:
    """The two residual SDs in words, if an F test tells them apart."""
    dfs, squares = kind.kept(
        ("residuals by group", scene.stop),
        lambda: residuals_by_group(cast(Gaussian, kind.data(scene.stop, two_sds=True))),
    )
    if dfs.min() < 1 or not squares.any():
        return ""
    sds = np.sqrt(squares / dfs)
    share = special.betainc(*dfs / 2, squares[0] / squares.sum())  # the F distribution's CDF
    if 2 * min(share, 1 - share) > _SURPRISING or sds.max() < _UNLIKE * sds.min():
        return ""
    control, treated = (kind.pointwise.unit.exact(sd, 2) for sd in sds.tolist())
    names = arm_names(kind.by_name[kind.analysis.treatment])
    return f", but the data show {treated} with {names[0]} and {control} with {names[1]}"


def _is_unbalanced(kind: FittedRegression, scene: Scene) -> bool:
    """Whether any predictor, or all together, differ between the groups by more than chance."""

    def test() -> bool:
        data, columns = kind.data(scene.stop), kind.covariates(kind.terms)
        sizes = data.n
        table = data.x[:, [treatment_column(kind.analysis, kind.terms) or 0, *columns]]
        table = table - np.average(table, axis=0, weights=sizes)
        products, squares = (table[:, 0] * sizes) @ table, sizes @ table**2
        scores = sizes.sum() * products[1:] ** 2 / np.maximum(squares[0] * squares[1:], 1e-300)
        each = special.chdtrc(1, scores.max()) * len(columns)  # Bonferroni
        return bool(min(each, special.chdtrc(len(columns), scores.sum())) < 0.05)

    return kind.kept(("unbalanced", scene.stop), test)
