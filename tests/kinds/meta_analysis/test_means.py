"""Studies that give the patients, mean and SD in each arm."""

import pytest
from helpers import output, result_of
from kinds.meta_analysis.cases import FLAT, HALF_NORMAL, meta

from bayesdesk.errors import InputError

TRIALS = [(12, 4.1, 1.9, 9, 6.3, 2.8), (30, 5.2, 2.4, 33, 5.5, 2.2), (55, 3.9, 1.2, 50, 5.1, 1.7)]
# From metafor 3.8: escalc("MD") or escalc("SMD"), and then rma(method = "DL").
BY_METAFOR = {
    "difference": [(-2.2, 1.0825638293), (-1.0459465853, 0.3880903432)],
    "standardised_difference": [(-0.9095290412, 0.4627533989), (-0.5797325822, 0.2614065391)],
}


@pytest.mark.parametrize("measure", BY_METAFOR)
def test_differences_agree_with_metafor(measure):
    for trials, wanted in zip((TRIALS[:1], TRIALS), BY_METAFOR[measure], strict=True):
        found = output(meta(measure, FLAT, HALF_NORMAL, trials))["classical"]["effect"]
        assert (found["estimate"], found["se"]) == pytest.approx(wanted, rel=1e-9)


@pytest.mark.parametrize(
    "measure, studies, words",
    [
        ("odds_ratio", TRIALS, "has means in two groups"),
        ("difference", [TRIALS[0], (1, 5, 2, 5)], "share a unit"),
        ("difference", [(12, 4.1, 0, 9, 6.3, 2.8)], "SD must be more than 0"),
        ("difference", [(12, 4.1, 1.9, 9, 6.3, None)], "SD is needed"),
        ("standardised_difference", [(1, 4.1, 1.9, 1, 6.3, 2.8)], "at least 2 patients"),
    ],
)
def test_bad_means_are_refused(measure, studies, words):
    with pytest.raises(InputError, match=words):
        result_of(meta(measure, FLAT, HALF_NORMAL, studies))


def test_typing_means_gives_a_standardised_difference(user):
    user.ask("meta_analysis")
    user.pick(user.desk.question.form.choices["measure",], "standardised difference")
    names = [f"{arm}__{key}" for arm in ("treatment", "control") for key in ("n", "mean", "sd")]
    for row, figures in enumerate(TRIALS):
        user.enter(row, **dict(zip(names, map(str, figures), strict=True)))
    assert "standardised difference is about 0.58 SD lower" in user.sentence
    user.menu("Edit", "Undo")
    assert len(user.analysis.data) == 2
