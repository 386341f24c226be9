"""Numbers and words that stand for a missing value."""

import pytest


def values(*more, real=(61, 66, 70.5, 74, 79, 83, 88, 92.5)):
    return "outcome\n" + "".join(f"{value}\n" for value in (*real, *more))


PAIN = (0, 1, 2, 3, 5, 6, 7, 10)


@pytest.mark.parametrize(
    ("sheet", "codes"),
    [
        (values(-95, -96), "-95 -96"),
        (values(-1), "-1"),
        (values(997, 998, 999), "997 998 999"),
        (values(-99, 999), "-99 999"),
        (values(-8, -9, real=(11, 12, 13.1, 14)), "-8 -9"),
        (values(8, 9, 9, real=(1, 2, 3, 4)), "8 9"),
        (values(0, real=(118, 120, 125, 131, 133, 140)), "0"),
        (values(999.9), "999.9"),
        (values(7777, 8888), "7777 8888"),
        (values(97, 98, 99, real=PAIN), "97 98 99"),
        (values(77, 88, real=PAIN), "77 88"),
        (values(-7, -8, -9, real=PAIN), "-7 -8 -9"),
        (values(95, 96, real=PAIN), "95 96"),
        (values(-99, real=(-12, -5, -1, 0, 3, 8)), "-99"),
        (values(99, 99, 99, 99, real=range(40, 80, 2)), "99"),
    ],
)
def test_each_of_a_family_of_codes_is_asked_about(new, sheet, codes):
    given = "mean"
    for code in codes.split():
        assert new(given, sheet).refused(f"--value missing={code}")
        given += f" --value missing={code}"
    assert new(given, sheet).sums("missing")[0] >= len(codes.split())


@pytest.mark.parametrize(
    "sheet",
    [
        values(97, 98, 99),
        values(real=(88, 94, 95, 96, 97, 98, 99, 99, 99)),
        values(-1, -2, real=PAIN),
        values(95, real=PAIN),
        values(real=(-9, -4, -1, 0, 3)),
        values(real=(98, 99)),
        values(real=(700, 999, 3400)),
        values(real=(97.9, 98, 98.6, 99, 101)),
    ],
)
def test_ordinary_values_are_not_taken_for_codes(new, sheet):
    assert new("mean", sheet).sums("missing") == [0]


def test_words_for_a_missing_value(new):
    assert new("mean", values("NASK", "UNK", "unbekannt", ".")).sums("missing") == [4]
    assert new("mean", values("haemolysed")).refused("--value missing=haemolysed")


def test_a_code_among_words_is_asked_about(new):
    sheet = "y,smoker\n1.5,yes\n2,no\n3,NASK\n4,yes\n5,99\n6,no\n"
    assert new("regression --column predictor=smoker", sheet).refused("x.smoker.missing=99")


def sheet(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("codes", [[-1, -1, -1], [-1, -2, -1], [444], [1000, 1000]])
def test_more_codes(new, codes):
    content = sheet("id,stay", enumerate([*range(1, 25), *codes]))
    assert new("mean --column outcome=stay", content).refused(f"{codes[0]} is far")


def test_a_change_may_dip_below_zero(new):
    content = sheet("id,change", enumerate([*range(1, 25), -1, -1]))
    assert len(new("mean --column outcome=change", content).rows) == 26
