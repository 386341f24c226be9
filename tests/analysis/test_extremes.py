"""Random analyses, many of them extreme: each gets a finite, ordered answer or a clear refusal."""

import random
import re

import numpy as np
import pytest
import strategies
from helpers import result_of

from bayesdesk.analysis.scene import Scene
from bayesdesk.errors import InputError
from bayesdesk.output.answer import answer
from bayesdesk.output.screen import all_pages
from bayesdesk.project.values import View

KINDS = ["proportion", "rate", "effect", "mean", "two_proportions", "two_rates", "diagnostic"]


@pytest.mark.parametrize("kind", KINDS)
def test_every_page_is_finite_or_the_input_is_refused(kind):
    answered = 0
    for seed in range(1000, 1012):
        rng = random.Random(seed)
        try:
            result = result_of(strategies.analysis(rng, kind))
        except InputError as refusal:
            assert refusal.place and refusal.message.endswith(".")
            continue
        scene = Scene(result, View(quantity=rng.choice(list(result.kind.quantities))))
        if summary := scene.after:
            answered += 1
            ordered = [summary.interval[0], summary.median, summary.interval[1]]
            assert np.isfinite(ordered).all() and ordered == sorted(ordered), seed
            assert np.add(summary.below, summary.above) == pytest.approx(1), seed
        for key, (_, make, *_) in all_pages(scene).items():
            page = make()
            words = (
                f"{answer(scene) if key == 'update' else ''} {page.text} "
                f"{page.table and page.table.rows}"
            )
            assert not re.search(r"\b(nan|inf)\b", words), (seed, key)
            for curve in page.figure.curves if page.figure else ():
                assert np.isfinite([curve.x, curve.y]).all(), (seed, key)
    assert answered >= 5
