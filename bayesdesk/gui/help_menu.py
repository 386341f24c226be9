"""The Help menu."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from bayesdesk import __version__
from bayesdesk.gui import widgets

if TYPE_CHECKING:
    from bayesdesk.gui.window import Window


def add_to(menu: QMenu, window: "Window") -> None:
    action = partial(widgets.action, window)
    menu.addAction(action("&Worked Examples…", window.tabs.new.trigger))
    menu.addAction(action("&About BayesDesk", partial(_about, window)))


def _about(window: "Window") -> None:
    widgets.ask(
        window,
        f"BayesDesk {__version__}",
        "Bayesian analysis for clinicians. It states probabilities; it does not give clinical "
        "advice. It works offline and sends nothing anywhere.\n\n"
        "Built with Qt for Python (LGPL), pyqtgraph, NumPy and SciPy.",
    )
