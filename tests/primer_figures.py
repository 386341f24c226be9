"""Draws the primer's figures with the product's own plots, light and dark: make screenshots"""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from driver import example, start_application
from helpers import beta, proportion, result_of
from PySide6.QtWidgets import QApplication, QWidget

from bayesdesk import kinds
from bayesdesk.analysis.pages.density_plot import Layer, axis_for, sketch
from bayesdesk.analysis.pages.predict import predict_page
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Curve, Figure, Label, Rule
from bayesdesk.gui.plots.plot import Plot
from bayesdesk.gui.widgets import basic, theme

FOLDER = Path(__file__).parent.parent / "docs" / "primer"
SIZE = (700, 240)
STUDIES, TRUTH, SEED = 20, 0.5, 0  # with this seed, one study misses


def figures():
    analysis = example("screening-uptake")
    scene = Scene(Result(kinds.kind_of(analysis)), analysis.view)
    axis = axis_for(scene.quantity, [(0.08, 0.88)])
    before, after = scene.before, scene.after
    likelihood = scene.result.likelihood(scene.name, scene.start, scene.stop, scene.prior)
    prior = Layer("prior", "Prior", before.distribution)
    data = Layer("data", "Data alone", likelihood)
    posterior = Layer("posterior", "After the data", after.distribution, scene.pieces(after))
    shaded_prior = Layer("prior", "Prior", before.distribution, scene.pieces(before))
    return {
        "prior": sketch("", axis, [shaded_prior]),
        "likelihood": sketch("", axis, [data]),
        "posterior": sketch("", axis, [prior, data, posterior]),
        "prediction": replace(predict_page(scene).figure, rules=()),
        "confidence": confidence_intervals(axis, analysis.data[0].n),
    }


def confidence_intervals(axis, n):
    """The same study, imagined many times over."""
    curves, labels = [], []
    counts = np.random.default_rng(SEED).binomial(n, TRUTH, STUDIES)
    for height, events in enumerate(counts.tolist(), 1):
        low, high = result_of(proportion(beta(1, 1), (events, n))).classical(1)["proportion"].exact
        covers = low <= TRUTH <= high
        ends = np.array([low, high]), np.full(2, float(height))
        curves.append(Curve("neutral", *ends, dots=not covers))
        if not covers:
            labels.append(Label("neutral", "This one misses", low + 0.04, height))
    truth = Rule(TRUTH, "True uptake", strong=True)
    rows = Axis("Imagined studies", 0, STUDIES + 3)
    return Figure("", axis, rows, curves=tuple(curves), labels=tuple(labels), rules=(truth,))


def save(figure, path):
    page, plot = QWidget(), Plot("Figure")
    page.setLayout(basic.column(plot))
    page.setStyleSheet(f"background: {theme.colours.surface}")
    page.resize(*SIZE)
    page.show()
    plot.show_figure(figure)
    QApplication.processEvents()
    page.grab().save(str(path))
    page.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["QT_SCALE_FACTOR"] = "2"
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as settings:
        application = start_application(settings)
        for look, ending in (("light", ""), ("dark", "-dark")):
            theme.apply(look)
            for name, figure in figures().items():
                save(figure, FOLDER / f"{name}{ending}.png")
