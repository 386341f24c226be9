"""The Add and Build menus: new priors, and other ways to arrive at a belief."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from bayesdesk.analysis.capabilities import OffersModels
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import shown_quantity
from bayesdesk.document import tasks
from bayesdesk.document.document import Document
from bayesdesk.errors import InputError
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.kinds import kind_of
from bayesdesk.priors import building
from bayesdesk.priors.editing import with_belief, with_prior_added
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis, Belief, Prior


class PriorBuilder(QObject):
    study_wanted = Signal()

    def __init__(self, document: Document, panel: QWidget) -> None:
        super().__init__(panel)
        self._document, self._panel = document, panel
        self.add_menu, self.build_menu = (
            QMenu("&Add Prior", panel),
            QMenu("&Build This Belief", panel),
        )
        self.add_menu.setIcon(theme.icon("plus"))
        self.add_menu.aboutToShow.connect(self._fill_add_menu)
        self.build_menu.aboutToShow.connect(self._fill_build_menu)
        self._others = QMenu("From Another Analysis", panel)

    @property
    def _prior(self) -> Prior:
        return paths.get(self._document.analysis, self._document.part.place[:2])

    def _offer(self, menu: QMenu, text: str, run: Callable[..., Any], *arguments: Any) -> None:
        def attempt() -> None:
            try:
                run(*arguments)
            except InputError as error:
                basic.ask(self._panel, "The prior was not changed.", error.message)

        menu.addAction(basic.literal(text), attempt)

    def _fill_add_menu(self) -> None:
        document, menu = self._document, self.add_menu
        document.finish_typing.emit()
        menu.clear()
        self._offer(
            menu,
            "Copy of This Prior",
            self._add,
            replace(self._prior, name=f"{self._prior.name} copy"),
        )
        self._offer(menu, "Standard Panel: Sceptic, Enthusiast…", self._panel_of_priors)
        self._offer(menu, "Consensus of Several Priors…", self._pool)
        menu.addSeparator()
        for preset in (
            *document.kind.presets(),
            *document.kind.capability(OffersModels).special_priors(self._prior),
        ):
            self._offer(menu, preset.name, self._add, preset)
        name = self._parameter_on_show()
        if (value := document.kind.null(name)) is not None:
            null = building.point_null(document.kind, self._prior, name, value)
            self._offer(menu, f"{null.name} (a point null)", self._add, null)

    def _parameter_on_show(self) -> str:
        kind = self._document.kind
        return building.parameter_for(
            kind, shown_quantity(kind.quantities, kind.analysis.view), self._document.part.name
        )

    def _fill_build_menu(self) -> None:
        document, menu = self._document, self.build_menu
        document.finish_typing.emit()
        menu.clear()
        self._offer(menu, "From Quartiles or Chips…", self._elicit)
        self._offer(menu, "From an Earlier Study", self._from_study)
        self._others.clear()
        wanted = document.part.parameter
        for index, analysis in enumerate(document.project.analyses):
            for name, quantity in kind_of(analysis).main_quantities.items():
                if index != document.project.current and quantity.measures_as(wanted):
                    text = f"{analysis.title or f'Analysis {index + 1}'}: {quantity.label}"
                    self._offer(self._others, text, self._from_posterior, analysis, name)
        if self._others.isEmpty():
            self._others.addAction("No other analysis here measures this").setEnabled(False)
        menu.addMenu(self._others)
        menu.addSeparator()
        self._offer(menu, "Make Robust: Mix in a Vague Part", self._robust)
        if len(self._prior.beliefs) > 1 and wanted.vague:
            self._offer(menu, "Back to the Default", self._set, "Reset Belief", wanted.vague, True)

    def _add(self, prior: Prior) -> None:
        analysis = self._document.analysis
        self._document.edit(
            "Add Prior", with_prior_added(analysis, prior), prior=len(analysis.priors), part=0
        )

    def _set(self, label: str, belief: Belief, whole: bool = False, **changes: str) -> None:
        document, part = self._document, self._document.part
        analysis = with_belief(document.kind, part.whole_place if whole else part.place, belief)
        analysis = paths.put(
            analysis, part.place[:2], replace(paths.get(analysis, part.place[:2]), **changes)
        )
        document.edit(label, analysis, part=0 if whole else analysis.view.part)

    def _from_study(self) -> None:
        self.study_wanted.emit()

    def _robust(self) -> None:
        part = self._document.part
        belief = paths.get(self._document.analysis, part.whole_place)
        self._set("Make Robust", building.made_robust(belief, part.parameter), whole=True)

    def _from_posterior(self, analysis: Analysis, name: str) -> None:
        parameter = self._document.part.parameter
        found = tasks.run(
            lambda _: building.from_posterior(Result(kind_of(analysis)), name, parameter)
        )
        belief, reason, source = found
        if analysis.data:  # so that the same figures are noticed if they are typed here too
            source += f": {kind_of(analysis).read_back(0, len(analysis.data))}"
        self._set("Use Posterior as Prior", belief, True, reason=reason, source=source)

    # The dialogs are imported when they are first opened, to keep start-up short.

    def _elicit(self) -> None:
        from bayesdesk.gui.priors.elicit_dialog import ElicitDialog

        dialog = ElicitDialog(self._panel, self._document)
        if dialog.exec() and dialog.chosen:
            analysis = with_belief(self._document.kind, dialog.part.place, dialog.chosen.belief)
            self._document.edit("Elicit Prior", analysis)
        dialog.deleteLater()

    def _panel_of_priors(self) -> None:
        from bayesdesk.gui.priors.dialogs import PanelDialog

        kind, name = self._document.kind, self._parameter_on_show()
        if kind.quantities[name].contrast is None:  # with two groups, a sceptic doubts the effect
            name = building.parameter_for(kind, "", name)
        dialog = PanelDialog(self._panel, self._document, self._prior, name)
        if dialog.exec() and dialog.analysis:
            sceptic = len(dialog.analysis.priors) - 3
            name = dialog.parameter
            shown: dict[str, Any] = {"quantity": name, "parameter": name, "page": "compare/forest"}
            self._document.edit(
                "Add Standard Panel", dialog.analysis, prior=sceptic, part=0, **shown
            )
        dialog.deleteLater()

    def _pool(self) -> None:
        from bayesdesk.gui.priors.dialogs import PoolDialog

        dialog = PoolDialog(self._panel, self._document)
        if dialog.exec() and dialog.analysis:
            self._document.edit(
                "Add Consensus", dialog.analysis, prior=len(dialog.analysis.priors) - 1, part=0
            )
        dialog.deleteLater()
