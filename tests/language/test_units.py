import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayesdesk.figures.axes import number_axis
from bayesdesk.language.units import (
    LOG_RATIO,
    PERCENT,
    PLAIN,
    RATIO,
    Rounding,
    a_or_an,
    probabilities,
    probability,
    together,
)


@pytest.mark.parametrize(
    ("unit", "low", "high", "text"),
    [
        (PERCENT, 0.3643, 0.6252, "36% to 63%"),
        (PERCENT, 0.12404, 0.13371, "12.4% to 13.4%"),
        (PERCENT, 0.0023, 0.285, "0.2% to 28.5%"),
        (RATIO, 0.1071, 1.531, "0.11 to 1.53"),
        (RATIO, 0.4312, 12.77, "0.43 to 12.77"),
        (RATIO, 0.0000554, 18030, "0.000055 to 18,030"),
        (PERCENT, 1e-9, 1 - 1e-9, "<0.01% to >99.99%"),
        (PERCENT, 9.07e-7, 1.42e-6, "0.000091% to 0.000142%"),
        (RATIO, 0.5731, 1.0524, "0.57 to 1.05"),
        (PLAIN, -494.8, -72.76, "−495 to −73"),
    ],
)
def test_an_interval_is_rounded_to_what_it_earns(unit, low, high, text):
    assert Rounding(unit, low, high).span(low, high) == text


def test_an_exact_value_is_never_rounded_to_certainty():
    assert [Rounding(PERCENT, 0, 0)(x) for x in (0.0453893932, 0.99994893, 0.475, 1)] == [
        "4.5%",
        "99.99%",
        "47.5%",
        "100%",
    ]


def test_probabilities():
    assert list(map(probability, (0, 1e-85, 0.4638, 0.947, 0.9995, 1))) == [
        "<0.1%",
        "<0.1%",
        "46%",
        "94.7%",
        ">99.9%",
        ">99.9%",
    ]
    assert probability(0, certain=True) == "0%"
    assert list(map(a_or_an, ("80%", "46%", "<0.1%"))) == ["an 80%", "a 46%", "less than a 0.1%"]


def test_an_end_just_short_of_no_effect_gives_both_ends_a_decimal():
    assert Rounding(RATIO, 0.6, 0.9961, neutral=1).span(0.6, 0.9961) == "0.600 to 0.996"


def test_a_column_of_intervals_has_the_same_decimals():
    ends = [(math.log(2.51), math.log(9.32)), (math.log(0.412), math.log(1.31))]
    column = together([Rounding(LOG_RATIO, *each) for each in ends])
    assert [each.short_span(each.low, each.high) for each in column] == ["2.51–9.32", "0.41–1.31"]


def test_a_column_of_probabilities_has_the_same_decimals():
    assert probabilities([0.9697, 0.979, 0.991]) == ["97.0%", "97.9%", "99.1%"]
    assert probabilities([0.85, 0.91, 1.0, math.nan]) == ["85%", "91%", ">99.9%", "–"]


def test_a_probability_is_not_rounded_up_to_a_level_that_decides():
    assert [probability(p) for p in (0.9496, 0.0504, 0.9747)] == ["94.96%", "5.04%", "97.47%"]
    assert [probability(p, levels=[0.9]) for p in (0.896, 0.904)] == ["89.6%", "90%"]


@given(st.floats(1e-9, 1e9), st.floats(1e-6, 1e3), st.sampled_from([PLAIN, RATIO]))
def test_an_axis_covers_its_range_with_distinct_ticks(low, growth, unit):
    high = low * (1 + growth)
    axis = number_axis("", low, high, unit)
    texts = [text for _, text in axis.ticks]
    assert axis.low <= low * (1 + 1e-9) and axis.high >= high * (1 - 1e-9)
    assert 2 <= len(set(texts)) == len(texts) <= 13
