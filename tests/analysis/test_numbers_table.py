from driver import example

from bayesdesk import kinds
from bayesdesk.analysis.pages.numbers import numbers_table
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene


def test_a_vague_ratio_has_no_mean_worth_printing():
    analysis = example("magnesium")
    table = numbers_table(Scene(Result(kinds.kind_of(analysis)), analysis.view))
    [(_, prior, _, posterior)] = [row for row in table.rows if row[0] == "Mean and SD"]
    assert (prior, posterior) == ("–", "0.444, SD 0.103")
