"""The designs' rules and operating characteristics, against published tables and brute force."""

from itertools import product

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from bayesdesk.progress import Cancelled, unwatched
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.models.dose_finding import operating
from bayesdesk.stats.models.dose_finding.designs import (
    NONE,
    Boin,
    Cohort,
    Crm,
    ThreePlusThree,
    isotonic,
)
from bayesdesk.stats.models.dose_finding.operating import Behaviour, right_dose
from bayesdesk.stats.models.dose_finding.power_model import PowerModel, calibrated_skeleton
from bayesdesk.stats.numerics.scales import POSITIVE

SD = 1.34**0.5
TRUTH = (0.1, 0.3, 0.5)


def crm(doses=3, target=0.3, patients=30):
    skeleton = calibrated_skeleton(doses, target, doses // 2)
    model = PowerModel(Normal(0.0, SD, POSITIVE), skeleton, target, patients)
    return Crm(doses, target, model.plug_in)


def next_dose(design, *cohorts):
    return design.next_dose(design.after([Cohort(*each) for each in cohorts]))[0]


def test_the_default_skeleton_is_that_of_dfcrm():
    # getprior(0.05, 0.25, 3, 5)
    wanted = 0.08397349131, 0.1567410211, 0.25, 0.3545004276, 0.4603431111
    assert calibrated_skeleton(5, 0.25, 2) == pytest.approx(wanted, abs=1e-10)


@pytest.mark.parametrize(("target", "guess"), [*product((0.05, 0.1, 0.6), (0, 19))])
def test_a_long_skeleton_rises_within_its_limits(target, guess):
    skeleton = calibrated_skeleton(20, target, guess)
    assert np.all(np.diff([1e-100, *skeleton, 1]) > 0) and skeleton[guess] == target


@pytest.mark.parametrize(
    ("events", "n", "sd"),
    [((0, 1, 2), (3, 6, 3), SD), ((0, 0, 0), (3, 3, 90), 4), ((40, 310, 0), (900, 1000, 0), 0.2)],
)
def test_the_nodes_agree_with_adaptive_quadrature(events, n, sd):
    skeleton, events, n = np.array([0.02, 0.2, 0.7]), np.array(events), np.array(n)
    model = PowerModel(Normal(0.0, sd, POSITIVE), skeleton, 0.3, n.sum())

    def integral(f=lambda z: 1, low=-40, high=40):
        def term(z):
            chances = stats.binom.pmf(events, n, skeleton ** np.exp(z))
            return f(z) * chances.prod() * np.exp(-0.5 * (z / sd) ** 2)

        cuts = [z for z in (-3, -1, -0.5, -0.2, 0, 0.5, 2, 4) if low < z < high]
        return integrate.quad(term, low, high, points=cuts, epsabs=0, epsrel=1e-9)[0]

    total, counts = integral(), (events[None], n[None])
    plug_in = skeleton ** np.exp(integral(lambda z: z) / total)
    assert model.plug_in(*counts)[0] == pytest.approx(plug_in, rel=1e-6)
    border = optimize.brentq(lambda z: (skeleton[:2] ** np.exp(z)).mean() - 0.3, -5, 5)
    assert model.nearest(*counts)[0, 0] == pytest.approx(integral(high=border) / total, abs=1e-8)
    above = integral(high=np.log(np.log(0.3) / np.log(0.2))) / total
    assert model.above_target(*counts)[0, 1] == pytest.approx(above, abs=1e-8)
    none = integral(lambda z: ((1 - skeleton ** np.exp(z)) ** [2, 1, 0]).prod()) / total
    predicted = model.predicted_events(events, n, np.array([2, 1, 0]))
    assert (predicted[0], predicted.sum()) == pytest.approx((none, 1), abs=1e-8)


def test_boin_has_the_published_table():
    # Yuan et al. (2016), Clin Cancer Res 22:4291, for a target of 30% and 3, 6, … 18 patients.
    boin, events = Boin(5, 0.3), np.arange(19)
    assert boin.boundaries == pytest.approx((0.236, 0.358), abs=1e-3)
    sizes = range(3, 19, 3)
    assert [(boin.move(events, n) > 0).sum() - 1 for n in sizes] == [0, 1, 2, 2, 3, 4]
    assert [(boin.move(events, n) < 0).argmax() for n in sizes] == [2, 3, 4, 5, 6, 7]
    assert [boin.closes(events[: n + 1], n).argmax() for n in sizes] == [3, 4, 5, 7, 8, 9]


def test_isotonic_regression_is_that_of_scipy():
    values, weights = np.random.default_rng(1).random((2, 40, 6))
    weights[:, 2] = 0
    for row, weight, fit in zip(values, weights, isotonic(values, weights), strict=True):
        used = weight > 0
        wanted = optimize.isotonic_regression(row[used], weights=weight[used]).x
        assert fit[used] == pytest.approx(wanted)


def test_the_safety_rules_hold_whatever_the_estimates_say():
    eager = Crm(5, 0.25, lambda events, n: np.zeros(n.shape))
    assert next_dose(eager) == 0
    assert next_dose(eager, (0, 0, 3)) == 1  # no skip
    assert next_dose(eager, (0, 0, 3), (1, 1, 4)) == 1  # no rise after a share at the target
    assert next_dose(eager, (0, 0, 3), (1, 2, 2), (0, 0, 3)) == 0  # no return
    assert next_dose(eager, (0, 0, 3), (1, 2, 2), (1, 0, 9)) == 0  # though it was given again
    assert next_dose(eager, (0, 3, 3)) == NONE
    assert eager.selected(eager.after([Cohort(0, 0, 3), Cohort(1, 0, 3)]))[0] == 1  # tried


@pytest.mark.parametrize(
    ("groups", "left"),
    [
        ([(0, 0, 3), (1, 1, 3), (1, 1, 3), (0, 0, 3)], None),
        ([(0, 1, 1), (0, 1, 1), (0, 0, 1)], None),
        ([(0, 1, 6), (1, 0, 3)], None),
        ([(1, 0, 3)], 0),
        ([(0, 0, 6)], 0),
        ([(0, 0, 2), (1, 0, 3)], 1),
        ([(0, 1, 3), (1, 0, 3)], 1),
        ([(0, 2, 3), (0, 0, 3)], 1),
    ],
)
def test_where_a_trial_leaves_the_three_plus_three(groups, left):
    assert ThreePlusThree(3, 0.3).left_at([Cohort(*each) for each in groups]) == left


@pytest.mark.parametrize(
    ("design", "cohorts", "size"),
    [(crm(), 4, 2), (Boin(3, 0.3), 4, 3), (ThreePlusThree(3, 0.3), 6, 3)],
)
def test_merging_paths_changes_nothing(design, cohorts, size):
    selected, patients = np.zeros(4), np.zeros(3)

    def follow(so_far, chance):
        trial = design.after(so_far)
        dose = design.next_dose(trial)[0]
        if dose == NONE or len(so_far) == cohorts:
            selected[design.selected(trial)[0] + 1] += chance
            patients[:] += chance * trial.n[0]
            return
        for k, p in enumerate(stats.binom.pmf(range(size + 1), size, TRUTH[dose])):
            follow([*so_far, Cohort(dose, k, size)], chance * p)

    follow([], 1.0)
    found = Behaviour(design, cohorts, size).under(TRUTH, unwatched)
    assert found.selected.mean == pytest.approx(selected, abs=1e-12)
    assert found.patients.mean == pytest.approx(patients, abs=1e-12)
    assert found.overdosed.mean == pytest.approx(patients[2])
    assert found.toxicities.mean == pytest.approx(patients @ TRUTH)  # Wald's identity


def test_a_large_design_is_simulated_within_its_stated_error(monkeypatch):
    exact = Behaviour(crm(), 8, 3).under(TRUTH, unwatched)
    monkeypatch.setattr(operating, "MOST_STATES", 50)
    found, again = (Behaviour(crm(), 8, 3).under(TRUTH, unwatched) for _ in range(2))
    assert (exact.simulated, found.simulated) == (0, 10_000)
    assert found.selected.mean.tolist() == again.selected.mean.tolist()
    for wanted, (mean, error) in zip(exact[:5], found[:5], strict=True):
        assert np.all(np.abs(mean - wanted.mean) < 4 * error) and np.all(error < 0.1)


def test_cancelling_leaves_nothing_half_done():
    def cancel(done):
        if done > 0.2:
            raise Cancelled

    behaviour = Behaviour(crm(), 6, 3)
    with pytest.raises(Cancelled):
        behaviour.under(TRUTH, cancel)
    assert behaviour.under((0.0, 0.0, 1.0), unwatched).selected.mean == pytest.approx([0, 0, 1, 0])


def test_the_right_dose():
    assert right_dose((0.1, 0.2, 0.3), 0.25) == 1
    assert right_dose((0.05, 0.05, 0.9), 0.25) == 1
    assert right_dose((0.3, 0.3), 0.25) == 0
    assert right_dose((0.45, 0.6), 0.25) == NONE
