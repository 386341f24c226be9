"""The summary keeps to two pages, hides no warning, and opens the full report."""

import pypdf
import pytest
from helpers import beta, proportion
from reading import FORMATS, lines_of, text_of
from showing import journal_club

from bayesdesk.bundled import example_files

SUMMARY = "--length", "summary"


def pages(path):
    """The text of each, without its footer."""
    return [page.extract_text().rpartition("BayesDesk")[0] for page in pypdf.PdfReader(path).pages]


@pytest.mark.parametrize("path", example_files(), ids=lambda path: path.stem)
def test_every_example_has_a_summary_of_two_pages_at_most_with_a_figure(write, caplog, path):
    found = pages(write(path, ".pdf", *SUMMARY, "--paper", "Letter"))
    assert len(found) <= 2 and "Figure 1." in "".join(found) and not caplog.records


def test_twelve_priors_fit_with_their_curves_and_table_and_open_the_full_report(write):
    short = pages(write(journal_club(12), ".pdf", *SUMMARY))
    assert len(short) == 2 and "Figure 2." in short[1]
    assert all(short[1].count(prior["name"]) == 2 for prior in journal_club(12)["priors"])
    assert pages(write(journal_club(12), ".pdf"))[:2] == short


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_has_the_five_parts_and_no_more(write, suffix):
    lines = lines_of(write(journal_club(3), suffix, *SUMMARY))
    assert {"Question", "Answer", "Priors side by side", "Data", "Methods"} <= set(lines)
    assert not {"Posterior", "Priors", "Reporting checklist"} & set(lines)
    assert "Under “Sceptical, moderate”" in " ".join(lines)  # the primary, though another is shown
    assert "74 of 212 died" in " ".join(lines)


def amended(reason):
    amendment = {"date": "2026-03-01", "rows": 1, "was": {"proportion": beta(2, 3)}}
    return {"date": "2026-01-02", "rows": 0, "amendments": [amendment | {"reason": reason}]}


def test_a_caution_an_amendment_and_missing_outcomes_are_in_the_summary(write):
    analysis = proportion(beta(20, 80), (30, 32))
    analysis["data"][0]["missing"] = 4
    analysis["priors"][0]["lock"] = amended("A new audit")
    text = text_of(write(analysis, ".html", *SUMMARY))
    assert "The data surprise the prior" in text and "Missing outcomes: 4." in text
    assert "changed after it was locked" in text and "A new audit" in text


def test_what_cannot_fit_is_cut_and_said_to_be_and_the_full_report_has_it(write):
    priors = [
        {"name": f"Expert {n} " + "of long name " * 9, "beliefs": {"proportion": beta(n + 1, 9)}}
        | {"lock": amended(f"Reason {n}. " + "Because. " * 60), "primary": n == 29}
        for n in range(30)
    ]
    thresholds = {"proportion": [n / 20 for n in range(1, 12)]}
    analysis = proportion(beta(1, 1), (18, 32), title="Long " * 100, thresholds=thresholds)
    short = pages(write(analysis | {"priors": priors}, ".pdf", *SUMMARY, "--paper", "Letter"))
    text = " ".join(" ".join(short).split())
    assert len(short) == 2 and "further cautions" in text and "full report has the rest" in text
    assert "Expert 29" in text
    options = "--without", "priors,conflict,methods"
    full = text_of(write(analysis | {"priors": priors}, ".html", *options))
    assert all(f"Reason {n}." in full for n in range(30))


def test_the_full_report_of_one_table_draws_no_flat_prior_and_no_single_step(write):
    flat = {"family": "uniform"}
    analysis = journal_club(0) | {"priors": [{"beliefs": {"treatment": flat, "control": flat}}]}
    found = pages(write(analysis, ".pdf"))
    text = " ".join(found)
    assert len(found) <= 6 and "Figure 4." not in text
    assert "Timeline" not in text and "None given" not in text and "Worth" not in text
