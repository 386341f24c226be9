"""What every kind must do, and what each must say."""

import json

import pytest
from driver import LEFT, Key, example, wait_until
from helpers import parsed, result_of
from msgspec.structs import replace
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from bayesdesk import kinds
from bayesdesk.analysis.capabilities import EditsRows
from bayesdesk.analysis.scene import Scene
from bayesdesk.bundled import example_files, resource
from bayesdesk.cli import main
from bayesdesk.output.screen import all_pages
from bayesdesk.project import paths

EXAMPLES = [kinds.load(path).project.analyses[0] for path in example_files()]
NASTY = 'age<65 & <b>$x$</b> "é" 東京'


def test_every_kind_has_an_example():
    assert {type(each) for each in EXAMPLES} == set(kinds.TYPES.values())


@pytest.mark.parametrize("name", kinds.NAMES)
def test_every_kind_has_an_icon(name):
    assert resource("icons", f"{name}.svg").is_file()  # Qt would draw nothing, and not complain


def two_rows_to_type(name, columns):
    """From a worked example that fills these columns; where there is none, any numbers."""
    for analysis in (each for each in EXAMPLES if type(each) is kinds.TYPES[name]):
        implied = kinds.kind_of(analysis).capability(EditsRows).cell
        rows = dict.fromkeys(
            tuple(
                c.write(paths.get(row, c.place)) or c.write(implied(row, c.place)) for c in columns
            )
            for row in analysis.data
        )
        if filled := list(filter(all, rows)):
            return (filled * 2)[:2]
    typed = {"n": "40", "lower": "0.5", "upper": "1.28", "estimate": "0.8"}
    return [[typed.get(column.place[-1], "7") for column in columns]] * 2


@pytest.mark.parametrize("name", kinds.TYPES)
def test_form_table_undo_save_open_and_command_line(user, name, tmp_path, capsys):
    user.ask(name)
    blank = user.analysis
    form = user.desk.question.form
    for field in (field for field in user.document.kind.fields() if field.form == "text"):
        user.type(form, field.place, NASTY)
    user.type(form, "level", "90")
    columns = [c for c in user.document.kind.columns() if c.shown and (c.required or c.usual)]
    roles = [column.role.replace(".", "__") for column in columns]
    for row, cells in enumerate(two_rows_to_type(name, columns)):
        user.enter(row, **dict(zip(roles, cells, strict=True)))
    assert len(user.analysis.data) == 2
    sentence = user.sentence
    assert "90%" in sentence
    showing = [label for label in user.window.findChildren(QLabel) if "<b>" in label.text()]
    assert showing and all(label.textFormat().name == "PlainText" for label in showing)

    path = tmp_path / "work.bayesdesk"
    user.document.save(path)
    assert kinds.load(path).project == user.document.project
    assert main(["run", str(path)]) == 0
    assert sentence in " ".join(capsys.readouterr().out.split())
    main(["run", str(path), "--json", "--history"])
    printed = json.loads(capsys.readouterr().out)["analyses"][0]["results"][0]["history"]
    record = json.loads(path.read_bytes())["record"][0]["results"][0]["history"]
    printed = printed[-1:] if user.document.kind.history_on_request else printed
    for step, recorded in zip(printed, record, strict=True):
        assert recorded.items() <= step.items()

    while user.document.undo_stack.index() > 1:
        user.menu("Edit", "Undo")
    assert user.analysis == blank


@pytest.mark.parametrize(
    "analysis",
    EXAMPLES + [kind.new() for kind in kinds.all_kinds()],
    ids=lambda a: f"{kinds.kind_of(a).name()}, {a.title}",
)
def test_every_page_draws_and_fits_the_window(user, analysis):
    user.add(analysis)
    for key in all_pages(Scene(user.document._worker._results[0], analysis.view)):
        user.document.look(page=key)
        user.settle()
        assert user.document.screen.key == key
        assert not user.window.grab().isNull()  # painting raises nothing
        assert user.window.width() == 1366
        page = user.document.screen.page
        words = " ".join(
            [page.text, *(cell for row in (page.table.rows if page.table else ()) for cell in row)]
        )
        assert not {"nan", "nan%", "inf", "None"} & set(words.split())
    assert not user.open_table().horizontalScrollBar().maximum()


def eolia(user):
    user.ask("two_proportions")
    user.enter(
        0, treatment__events="44", treatment__n="124", control__events="57", control__n="125"
    )
    return user.desk.question.form


def test_nothing_is_a_benefit_until_she_says_which_way_is_good(user):
    form = eolia(user)
    user.type(form, "treatment_name", "ECMO")
    user.type(form, "outcome", "death")
    user.type(form, "event", "died")
    assert user.sentence.startswith("There is a 94.8% probability that death is lower with ECMO.")
    assert "ECMO, 44 of 124 died (35%); control, 57 of 125 died (46%)" in user.detail
    user.pick(form.choices[("event_is",)], "bad")
    assert user.sentence == (
        "There is a 94.8% probability that ECMO reduces death. The risk difference is about "
        "10 fewer per 100 patients (95% credible interval 22 fewer to 2 more)."
    )
    user.pick(form.choices[("event_is",)], "good")
    assert user.sentence.startswith("There is a 5.2% probability that ECMO increases death.")


def test_margins_and_the_number_needed_to_treat(user):
    user.pick(eolia(user).choices[("event_is",)], "bad")
    user.open_page("Benefit and harm")
    user.type(user.desk.pages.form, ("margins", "risk_difference", "matters"), "5")
    user.type(user.desk.pages.form, ("margins", "risk_difference", "non_inferiority"), "2")
    user.settle()
    # From the brute-force plane of tests/stats/models/test_two_arm_baseline.py.
    assert dict(user.desk.pages.side_table.table.rows) == {
        "Any benefit": "94.8%",
        "Any harm": "5.2%",
        "Benefit that matters": "79.3%",
        "Harm that matters": "0.7%",
        "Practically equivalent": "20.0%",
        "Not inferior": "97.4%",
    }
    user.open_page("100 patients")
    assert (
        "from 5 for one to benefit, through infinity, to 49 for one to be harmed"
        in user.desk.pages.text.text()
    )
    assert [each.groups[0].count for each in user.desk.pages.icon_arrays.arrays] == [35, 46]


def test_from_counts_to_the_panel_and_a_tipping_map(user):
    def design(dialog):
        QTest.keyClicks(dialog.source.hoped, "0.67")

    eolia(user)
    user.pick(user.desk.pages.bar.quantity, "Risk ratio")
    user.add_priors("standard panel", design)
    user.open_page("Tipping point")
    user.settle()
    plot = user.desk.pages.plot
    QTest.mouseClick(plot.viewport(), LEFT, pos=plot.pixel(0.7, 1).toPoint())
    wait_until(lambda: len(user.analysis.priors) == 11)
    belief = user.document.part.belief
    assert (belief.mu, belief.sigma) == pytest.approx(
        (-0.357, 0.155), abs=0.006
    )  # as strong as the data


def test_a_verdict_that_rests_on_the_vague_prior_says_so(user):
    user.ask("two_proportions")
    user.enter(0, treatment__events="0", treatment__n="12", control__events="3", control__n="13")
    assert "depends on the choice of vague prior" in (
        user.settle() or user.desk.answer.whole.cautions.text()
    )


def test_a_lopsided_interval_is_flagged_and_a_log_is_refused(user):
    user.ask("effect")
    user.enter(0, estimate="0.6", lower="0.52", upper="1.4")
    assert "lopsided on the log scale" in (user.settle() or user.desk.answer.whole.cautions.text())
    user.enter(1, estimate="-0.3", se="0.1")
    assert "typed as itself and not its log" in user.desk.data.message.text()
    assert len(user.analysis.data) == 1


def test_an_interval_an_se_and_a_p_value_say_the_same():
    rows = {"lower": 0.5, "upper": 1.28, "level": 0.9}, {"se": 0.2857419}, {"p_value": 0.4348444}
    stated = {
        "kind": "effect",
        "priors": [{"beliefs": {"effect": {"family": "log_uniform"}}}],
        "level": 0.9,
    }
    for row in rows:
        summary = (
            result_of(stated | {"data": [{"estimate": 0.8} | row]}).priors[0].summary("effect", 1)
        )
        assert summary.interval == pytest.approx((0.5, 1.28), rel=1e-5)


def test_an_se_is_not_taken_for_an_sd(user):
    user.ask("mean")
    user.enter(0, n="25", mean="130", sd="2")
    assert "(SD 2)" in user.detail
    user.pick(user.desk.question.form.choices[("entry",)], "SE")  # it was an SE all along
    assert "(SD 10)" in user.detail
    user.open_page("Predict")
    text = user.desk.pages.text.text()
    assert (
        "between 109 and 151" in text
        and "The average patient is known more closely: between 126 and 134" in text
    )


def test_a_rate_is_typed_and_shown_in_her_units(user):
    user.ask("rate")
    form = user.desk.question.form
    user.type(form, "per", "1000")
    user.type(form, "exposure_unit", "catheter-days")
    user.type(form, ("thresholds", "rate", 0), "2")
    user.enter(0, events="12", exposure="4800")
    assert user.analysis.thresholds == {"rate": (0.002,)}
    assert user.sentence.startswith("The rate is about 2.5 per 1,000 catheter-days.")


def test_a_positive_test_for_a_rare_disease(user):
    user.ask("diagnostic")
    for name, value in (("sensitivity", "95"), ("specificity", "98"), ("prevalence", "0.1")):
        assert user.sentence.startswith(f"Give the {name}")  # no answer from a half-filled form
        user.click(user.desk.prior.parameters.names.buttons[name])
        user.state("exact", value=value)
    assert user.sentence.startswith("Of those who test positive, 4.5% have the condition")
    assert [each.count for each in user.desk.pages.icon_arrays.arrays[0].groups] == [
        1,
        0,
        20,
        979,
    ]
    user.open_page("Work-up")
    tests = user.desk.pages.side_table.model()
    tests.setData(tests.index(0, 5), "+ + -")
    user.open_page("Step by step")
    assert [row[1] for row in user.desk.pages.table.table.rows] == [
        "0.1%",
        "4.5%",
        "4.5% to 69%",
        "4.5% to 10%",
    ]


def test_a_decision_is_typed_into_its_table(user):
    user.add(replace(example("16-"), decision=None))
    pages = user.desk.pages
    user.click(pages.buttons["Set up a decision"])
    user.settle()
    pages.table.model().setData(pages.table.model().index(0, 1), "-9")
    user.settle()
    assert "“Do not adopt” has the greatest expected gain" in pages.text.text()
    assert "rose to 90%" in pages.text.text()
    user.type(pages.form, ("decision", "cuts"), "30; 50")
    assert paths.get(user.analysis, ("decision", "actions", 0, "gains")) == (-9, 1, 1)


@pytest.mark.parametrize(
    "arms", [((0, 40), (0, 25)), ((1, 1), (0, 0)), ((2, 5), (310_000, 10**6)), ((30, 30), (0, 30))]
)
def test_awkward_arms_give_finite_plots(user, arms):
    row = {
        arm: {"events": k, "n": n}
        for arm, (k, n) in zip(("treatment", "control"), arms, strict=True)
    }
    jeffreys = {"family": "beta", "a": 0.5, "b": 0.5}
    user.add(
        parsed(
            {
                "kind": "two_proportions",
                "priors": [{"beliefs": dict.fromkeys(row, jeffreys)}],
                "data": [row],
            }
        )
    )
    for name in user.document.kind.quantities:
        user.document.look(quantity=name)
        assert "nan" not in user.sentence
        figure = user.desk.pages.plot.figure
        posterior = next(curve for curve in figure.curves if curve.role == "posterior")
        assert 0.05 < posterior.y.max() <= 1.5
        assert figure.x_axis.low < figure.x_axis.high


def test_a_flat_prior_without_end_is_not_drawn(user):
    user.ask("effect")
    user.enter(0, estimate="0.75", lower="0.55", upper="1.04")
    assert "odds ratio 0.75 (95% confidence interval 0.55 to 1.04)" in user.detail
    assert [curve.role for curve in user.desk.pages.plot.figure.curves] == ["data", "posterior"]


def test_the_enthusiast_hopes_for_benefit_whichever_sign_is_typed(user, tmp_path):
    def design(dialog):
        QTest.keyClicks(dialog.source.hoped, "20")
        assert "20 fewer per 100 patients: that treatment reduces the risk" in dialog.message.text()

    user.pick(eolia(user).choices[("event_is",)], "bad")
    user.add_priors("standard panel", design)
    assert "“Moderate sceptic”" in user.sentence
    assert user.analysis.priors[5].beliefs["risk_difference"].mean == -0.2
    user.document.save(tmp_path / "panel.bayesdesk")
    assert kinds.load(tmp_path / "panel.bayesdesk").project == user.document.project


def test_changing_a_unit_leaves_the_focus_alone(user):
    user.ask("rate")
    form = user.desk.question.form
    user.type(form, "per", "1,000", enter=False)
    user.press(Key.Key_Tab)
    assert user.analysis.per == 1000
    assert form.entries[("exposure_unit",)].hasFocus()


def test_a_half_typed_range_waits_while_she_looks_at_another_analysis(user):
    user.ask("effect")
    user.state("range", low="0.5")
    user.ask("proportion")
    user.menu("View", "Go To", "Previous Analysis")
    user.state("range", high="2")
    assert [quantile.value for quantile in user.document.part.belief.quantiles] == [0.5, 2]


def test_an_interval_never_rounds_onto_no_effect_or_runs_past_what_is_possible(user):
    user.ask("two_proportions")
    user.enter(
        0, treatment__events="30", treatment__n="200", control__events="46", control__n="200"
    )
    assert "0.3 to 15.5 fewer" in user.sentence
    user.enter(0, treatment__events="1", treatment__n="3", control__events="3", control__n="4")
    assert "confidence interval is 76 fewer to 23 more per 100" in user.detail
