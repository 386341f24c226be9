"""What a report holds, what it holds back, and what its checklist admits."""

import re
import zipfile

import docx
import msgspec
import numpy as np
import pytest
from helpers import beta, by_default, mixture, parsed, point, proportion, result_of
from msgspec.structs import replace
from planning.stating import normal
from reading import FORMATS, Html, lines_of, text_of

from bayesdesk import kinds
from bayesdesk.analysis import r_code
from bayesdesk.analysis.pages import Listed
from bayesdesk.blocks.page import Page, Table
from bayesdesk.blocks.page_to_report import made
from bayesdesk.cli import main
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Curve, Figure
from bayesdesk.kinds.proportion.kind import Proportion
from bayesdesk.progress import Cancelled
from bayesdesk.project.values import Belief, View
from bayesdesk.report.choices import SECTIONS
from bayesdesk.report.sections.checklist import checklist
from bayesdesk.report.sections.data import timeline_blocks
from bayesdesk.report.sections.methods import checksum
from bayesdesk.report.sections.source import final_scene

SIMPLE = proportion(beta(9.2, 13.8), (18, 32), thresholds={"proportion": [0.5]})
FLAT = {"family": "uniform"}


def with_priors(*priors):
    return SIMPLE | {"priors": [{"beliefs": {"proportion": b}} | more for b, more in priors]}


def missing(analysis, sections=SECTIONS):
    items = checklist(kinds.kind_of(parsed(analysis)), sections)
    assert len(items) == 7
    return {item.name: item.detail for item in items if not item.met}


def test_a_prior_comes_with_its_reason_source_worth_lock_and_amendments(write):
    amendment = {"date": "2026-03-01", "rows": 1, "was": {"proportion": beta(2, 3)}}
    lock = {"date": "2026-01-02", "rows": 0, "amendments": [amendment]}
    belief = {"family": "beta", "mean": 0.4, "sd": 0.1}
    more = {"name": "Earlier", "reason": "Two audits.", "source": "Smith 2020", "lock": lock}
    text = text_of(write(with_priors((belief, more)), ".html"))
    for wanted in (
        "It counts as 23 patients",
        "Beta (a = 9.2, b = 13.8). Fitted to a mean of 40% and an SD of 10%.",
        "Reason Two audits. Source Smith 2020 Lock Locked on 2026-01-02, before any data.",
        "Before 2026-03-01 Proportion: beta (a = 2, b = 3).",
        "It was locked on 2026-01-02, before any data. It was amended on 2026-03-01",
        "modelled as binomial",
    ):
        assert wanted in text


def test_missing_outcomes_and_rows_that_are_left_out_are_shown(write):
    rows = [{"label": "Leeds", "events": 4, "n": 10, "missing": 3}]
    rows.append({"label": "York", "events": 9, "n": 12, "included": False})
    lines = lines_of(write(SIMPLE | {"data": rows}, ".html"))
    assert {"Rows used 1 of 2", "Missing outcomes 3", "2 York 9 12 0 left out"} <= set(lines)
    assert "Worst case" not in lines and any(line.startswith("As observed") for line in lines)


def test_a_report_uses_all_the_data_even_while_she_looks_back(write):
    analysis = proportion(beta(9.2, 13.8), (4, 10), (14, 22), view={"moment": 1})
    assert "is about 49%" in text_of(write(analysis, ".html", "--sections", "answer"))


@pytest.mark.parametrize(
    ("kind", "beliefs", "row"),
    [
        ("proportion", {"proportion": FLAT}, {"events": 1, "n": 1}),
        ("proportion", {"proportion": FLAT}, {"events": 1, "n": 2, "missing": 2}),
        (
            "two_proportions",
            {"treatment": FLAT, "control": FLAT},
            {"treatment": {"events": 1, "n": 2}, "control": {"events": 9, "n": 40}},
        ),
        ("rate", {"rate": FLAT}, {"events": 2, "exposure": 31.5}),
        ("mean", {"mean": FLAT, "sd": point(2)}, {"values": [71.25, 80]}),
    ],
)
def test_rows_of_a_few_patients_are_listed_only_when_she_asks(write, kind, beliefs, row):
    rows = [row | {"label": f"MRN-{n}", "date": f"2026-03-0{n}"} for n in range(1, 4)]
    analysis = {"kind": kind, "priors": [{"beliefs": beliefs}], "data": rows}
    analysis["view"] = {"timeline_by": "date"}
    for suffix in (".html", ".R"):
        content = write(analysis, suffix).read_text(encoding="utf-8")
        assert not re.search(r"MRN-|2026-03|\d Mar\b|71\.25\b(?![,\" ])", content)
    assert "2 MRN-2 2026-03-02" in text_of(write(analysis, ".html", "--patient-rows"))


def test_a_timeline_does_not_show_how_each_patient_fared():
    analysis = proportion(beta(1, 1), *[(n % 2, 1) for n in range(13)])
    scene = final_scene(result_of(analysis))
    for listed, wanted in ((False, [0, 5, 13]), (True, list(range(14)))):
        [figure] = timeline_blocks(scene, listed, lambda: None)[0].panels
        assert figure.curves[0].x.tolist() == sorted(set(figure.areas[0].x.tolist())) == wanted


def test_the_boards_page_does_not_date_single_patients(write):
    rows = [{"events": 1, "n": 1, "date": f"2026-03-{day}"} for day in range(10, 20)]
    plan = {"n": 20, "success": [{"quantity": "proportion", "above": 0.5, "probability": 0.9}]}
    analysis = SIMPLE | {"data": rows, "plan": plan, "view": {"timeline_by": "date"}}
    for options, dated in (((), False), (("--patient-rows",), True)):
        text = text_of(write(analysis, ".html", "--sections", "board", *options))
        assert bool(re.search(r"\d Mar\b", text)) == bool("2026-03" in text) == dated


def wide_regression(count):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(60, count)).round(2).tolist()
    rows = [{"x": {f"v{j}": v for j, v in enumerate(row)}, "y": sum(row[:3])} for row in x]
    rows = [row | {"y": row["y"] + rng.normal()} for row in rows] + [{"x": rows[0]["x"]}]
    analysis = parsed({"kind": "regression", "priors": [], "data": rows})
    weak, flat, *_ = kinds.kind_of(analysis).presets()
    own = replace(weak, name="Mine", beliefs=weak.beliefs | {"v7": Belief(**normal(1, 0.25))})
    return msgspec.to_builtins(replace(analysis, priors=(weak, own, flat)))


def test_many_beliefs_are_given_in_brief(write):
    path = write(wide_regression(20), ".html", "--sections", "priors,methods,data")
    text = text_of(path)
    assert [tag for tag, _ in Html(path).tags].count("svg") == 0  # no default is drawn
    assert "Any that is not given here is as in “Weakly informative”." in text
    assert "Rows used 60 of 61 Empty or incomplete 1" in text
    methods = text[text.index("We made") :]
    assert "for every parameter, the weakly informative default" in methods
    assert "v7 (per 1), normal (mean = 1, SD = 0.25); otherwise as the primary" in methods
    assert "closed forms" in methods and len(methods) < 2500


def test_patients_dots_are_drawn_only_when_she_asks(write):
    def dots(*options):
        path = write(wide_regression(8), ".html", "--sections", "more", *options)
        return sum(tag == "circle" and "opacity" in attrs for tag, attrs in Html(path).tags)

    assert (dots(), dots("--patient-rows")) == (0, 2 * 60)


def test_a_cancelled_page_stops_the_report():
    def cancelled():
        raise Cancelled

    with pytest.raises(Cancelled):
        made(cancelled)


def test_the_belief_that_says_something_is_the_one_that_is_checked(write):
    row = {"treatment": {"events": 9, "n": 20}, "control": {"events": 3, "n": 20}}
    priors = [{"beliefs": {"treatment": FLAT, "control": beta(9, 27)}}]
    analysis = {"kind": "two_proportions", "priors": priors, "data": [row]}
    text = text_of(write(analysis, ".html", "--sections", "conflict"))
    assert "about the risk with control" in text and "with treatment" not in text


def test_she_chooses_the_sections(write):
    def headings(*options):
        return re.findall("<h2>(.*?)</h2>", write(SIMPLE, ".html", *options).read_text("utf-8"))

    assert headings("--sections", "methods,answer") == ["Answer", "Methods"]
    assert set(headings()) - set(headings("--without", "data")) == {"Data", "The data in full"}


def test_several_analyses_have_a_summary_and_figures_numbered_throughout(write):
    analyses = [SIMPLE | {"title": "First"}, proportion(beta(1, 1), (3, 30), title="Second")]
    text = text_of(write(analyses, ".html"))
    assert "Summary First The proportion is about 49%" in text
    numbers = [int(number) for number in re.findall(r"Figure (\d+)\.", text)]
    assert numbers == list(range(1, len(numbers) + 1)) and len(numbers) > 2
    assert "First" not in text_of(write(analyses, ".html", "--analysis", "2"))


def test_the_checklist_names_what_is_missing():
    reasoned, bare = (beta(2, 3), {"reason": "An audit."}), (beta(1, 9), {"name": "Sceptic"})
    assert missing(with_priors(reasoned, (beta(1, 9), {"source": "Lee 2008"}))) == {}
    assert missing(with_priors(reasoned, bare)) == {
        "Prior justified": "No reason or source is given for “Sceptic”."
    }
    assert set(missing(with_priors(reasoned, reasoned))) == {"Prior varied"}
    assert {"Central estimate", "Spread"} < set(missing(SIMPLE | {"data": []}))
    assert "Spread" in missing(with_priors((point(0.5), {})))
    without = missing(with_priors(reasoned), SECTIONS.keys() - {"methods"})
    assert without["Statistical model"] == "The section “Methods” is left out."


def test_a_default_reason_does_not_justify_a_prior_that_was_changed(write):
    reason = {"reason": Proportion.new().priors[0].reason}
    assert "Prior justified" not in missing(with_priors((FLAT, reason)))
    changed = with_priors((beta(30, 2), reason))
    assert "Prior justified" in missing(changed)
    assert "equally likely" not in text_of(write(changed, ".html"))


def test_the_checksum_follows_the_inputs_and_nothing_else():
    analysis = parsed(SIMPLE)
    same = parsed(with_priors((beta(9.2, 13.8), {"weight": 1.0})))
    assert checksum(analysis) == checksum(replace(same, view=View(page="numbers")))
    others = [parsed(SIMPLE | {"data": [{"events": 19, "n": 32}]}), replace(analysis, level=0.9)]
    assert len({checksum(each) for each in (analysis, *others)}) == 3


def test_a_mixture_is_written_out_in_full(write):
    cut = {"family": "normal", "mean": 0.3, "sd": 0.05, "upper": 0.5, "weight": 3}
    analysis = proportion(mixture(point(0.5, weight=1), cut), (18, 32))
    wanted = "[25% on exactly 50%; 75% on normal (mean = 30%, SD = 5%), cut off above 50%]"
    assert wanted in text_of(write(analysis, ".html", "--sections", "priors"))


@pytest.mark.parametrize("suffix", FORMATS)
def test_pages_that_a_kind_adds_appear_by_themselves(write, monkeypatch, suffix):
    def pages(self, scene):
        table = Table(("Patients", "Stop at"), (("23", "13"),))
        return {
            "new/rules": Listed(
                "Stopping", lambda: Page(None, "Continue.", table, hint="Drag it.")
            ),
            "broken": Listed("Broken", lambda: 1 / 0),
        }

    monkeypatch.setattr(Proportion, "pages", pages)
    text = text_of(write(SIMPLE, suffix, "--sections", "more"))
    assert "Stopping Continue. Table 1. Stopping. Patients Stop at 23 13" in text
    assert "Broken This part could not be computed." in text and "Drag" not in text


def test_a_long_forest_plot_runs_over_several_pages_and_loses_no_row(write, monkeypatch):
    ticks = tuple((-float(row), f"Study {row}") for row in range(100))
    curves = tuple(Curve("data", np.array([0.2, 0.6]), np.full(2, y)) for y, _ in ticks)
    forest = Figure("Studies", Axis("Effect", 0, 1), Axis("", -99.6, 0.9, ticks), curves=curves)
    monkeypatch.setattr(
        Proportion, "pages", lambda *_: {"f": Listed("Forest", lambda: Page(forest))}
    )
    path = write(SIMPLE, ".html", "--sections", "more")
    assert [tag for tag, _ in Html(path).tags].count("svg") == 3
    assert [line for line in lines_of(path) if line.startswith("Study")] == [t for _, t in ticks]


def test_a_wide_table_is_listed_in_parts_that_word_can_open(write):
    wide = wide_regression(70)
    path = write(
        wide | {"priors": wide["priors"][:1]}, ".docx", "--sections", "data", "--patient-rows"
    )
    tables = [[cell.text for cell in table.rows[0].cells] for table in docx.Document(path).tables]
    assert max(map(len, tables)) <= 14
    assert {f"v{j}" for j in range(70)} <= {heading for table in tables for heading in table}


def test_control_characters_reach_neither_the_terminal_nor_r(write, capsys):
    odd = "a\x1b[31m\0b"
    path = write(proportion(beta(1, 1), (1, 9), title=odd, outcome=odd), ".R")
    assert main(["run", str(path.with_name("Project.bayesdesk"))]) == 0
    for text in (capsys.readouterr().out, path.read_text()):
        assert "31m" in text and not {"\x1b", "\0"} & set(text)
    assert "{0}" not in r_code.string(odd)


@pytest.mark.parametrize("suffix", [".html", ".pptx", ".R"])
def test_a_ward_of_one_patient_is_named_only_when_she_asks(write, suffix):
    counts = {"Ash": (3, 100), "Elm": (5, 120), "Quince": (4, 4), "Oak": (4, 110)}
    wards = by_default(
        "groups", *({"label": k, "events": e, "n": n} for k, (e, n) in counts.items())
    )

    def text(*options):
        path = write([wards, wards], suffix, *options)
        if suffix != ".pptx":
            return path.read_text("utf-8")
        with zipfile.ZipFile(path) as deck:
            return "".join(
                deck.read(name).decode() for name in deck.namelist() if name.endswith("xml")
            )

    assert "Quince" not in text()
    assert suffix == ".R" or "Quince" in text("--patient-rows")
