"""Ranking things by typed words."""

import pytest

from bayesdesk.language.searching import Findable, ranked

THINGS = [
    Findable(title="Rates", penalty=2),
    Findable(title="A test of the tests", detail="Fisher’s table, 2×2"),
    Findable(title="One mean", keywords="paired t test", context="rate"),
    Findable(title="Two means", keywords="t test, Welch"),
    Findable(title="Ménière's rate ratio"),
    Findable(title="Plan"),
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("t test", ["Two means", "One mean"]),
        ("T-Tests", ["Two means", "One mean"]),
        ("the mean of tw", ["Two means"]),
        ("rate", ["Rates", "Ménière's rate ratio", "One mean"]),
        ("meniere", ["Ménière's rate ratio"]),
        ("fisher 2x2", ["A test of the tests"]),
        ("wellch", ["Two means"]),
        ("kaplan", []),
        ("welch ratio", []),
        ("(*[", []),
    ],
)
def test_what_is_found_and_in_which_order(query, expected):
    assert [each.title for each in ranked(query, THINGS)] == expected
