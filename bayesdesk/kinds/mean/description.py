"""The model, in words for a report and in R for a statistician."""

from typing import TYPE_CHECKING

from bayesdesk.analysis.description import Description
from bayesdesk.stats.models.normal.sample import Sample

if TYPE_CHECKING:
    pass
from bayesdesk.kinds.common.descriptions import NORMAL, SUMS, modelled_values, spread_in_words, sums


def mean(sample: Sample, known_sd: float | None, logs: bool) -> Description:
    (sd, method, known), (values, of) = spread_in_words(known_sd), modelled_values(logs)
    return Description(
        f"{values} were modelled as independent and normal about one mean, with the SD {sd}."
        + " The median is that mean, transformed back." * logs,
        f"The confidence interval and any p-value for the mean are from {method}.",
        dict(zip(SUMS, sums(sample), strict=True)) | known,
        NORMAL.format("", of.format("median" if logs else "mean"), "sd"),
    )
