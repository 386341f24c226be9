"""Saving or copying a figure that is on screen. It is drawn afresh, never taken from the screen."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from bayesdesk.blocks.fields import Field
from bayesdesk.document import tasks
from bayesdesk.errors import InputError
from bayesdesk.figures.figure import Panel
from bayesdesk.gui.export import files
from bayesdesk.gui.export.figure_choices import TIMELINE, Offered, offered
from bayesdesk.gui.export.figure_form import FigureForm
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.waiting import with_progress
from bayesdesk.gui.workspace import Workspace
from bayesdesk.progress import Cancelled
from bayesdesk.project.values import FigureEdit
from bayesdesk.report.devices import as_image
from bayesdesk.report.figures import (
    FIGURE_FORMATS,
    FigureSize,
    Legend,
    drawn,
    figure_file,
    figure_image,
)
from bayesdesk.report.look import POINTS_PER_MM

Button = QDialogButtonBox.StandardButton
Figures = dict[str, Offered]

_FIELDS = {
    "width": Field((), "Width (mm)", "number", "A journal's column is about 85, its page 170."),
    "height": Field((), "Height (mm)", "number", "Left empty, it suits the figure.", optional=True),
    "dpi": Field((), "Resolution (dpi)", "count", "Journals ask for 300 to 1,200."),
}
_SUFFIXES = {f".{form}": name for form, name in FIGURE_FORMATS.items()} | {".tif": "TIFF"}


class FigureDialog(QDialog):
    def __init__(self, window: Workspace, figures: Figures, first: str) -> None:
        super().__init__(window)
        self.setWindowTitle("Save figure")
        self._figures, self._document, settings = figures, window.document, QSettings()
        self._edits = dict(window.document.analysis.figures)  # kept, unless she cancels
        self._made: tuple[object, Sequence[Panel]] = None, ()
        self.words = FigureForm()
        self.words.changed.connect(self._preview)
        self.figure = basic.Choice("Figure")
        self.figure.offer([(name, name) for name in figures], first)
        self.format = basic.Choice("Format", "SVG and PDF stay sharp at any size.")
        self.format.offer(list(FIGURE_FORMATS.items()), settings.value("figure/format", "png"))
        form = QFormLayout()
        form.addRow("Figure", self.figure)
        form.addRow("Format", self.format)
        self.entries: dict[str, QLineEdit] = {}
        for key, field in _FIELDS.items():
            usual = field.write(getattr(FigureSize(), key))
            entry = self.entries[key] = QLineEdit(str(settings.value(f"figure/{key}", usual)))
            basic.explain(entry, field.label, field.help)
            entry.textChanged.connect(self._preview)
            form.addRow(field.label, entry)
        self.entries["height"].setPlaceholderText("automatic")
        self.grey = QCheckBox("Greyscale")
        self.grey.setChecked(settings.value("figure/grey") == "yes")
        form.addRow("", self.grey)
        self.legend = QCheckBox("With its title and key")
        basic.explain(self.legend, self.legend.text(), "A journal sets these itself.")
        self.legend.setChecked(settings.value("figure/legend") != "no")
        form.addRow("", self.legend)
        self.figure.picked.connect(self._choose)
        for signal in (self.format.picked, self.grey.toggled, self.legend.toggled):
            signal.connect(self._preview)
        self.message = basic.label(wrap=True)
        heading = basic.label("TITLE AND AXES", "heading")
        heading.setContentsMargins(0, theme.GAP, 0, 0)
        heading.setIndent(0)
        kept = basic.label("The project keeps these, for its reports and slides.", "small", True)
        side = QWidget()
        side.setLayout(basic.column(form, heading, self.words, kept, self.message, None))
        side.setFixedWidth(theme.em(21))

        self.preview = basic.label()
        self.preview.setAccessibleName("Preview")
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(theme.em(40), theme.em(28))
        card = basic.Card()
        card.setLayout(basic.column(self.preview, margin=theme.GAP))
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.button(Button.Ok).setText("Save…")
        self.copy = self.buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(self._copy)
        self.keep = self.buttons.addButton("Keep", QDialogButtonBox.ButtonRole.ActionRole)
        basic.explain(self.keep, "Keep", "Keep the title and axes, without saving a file.")
        self.keep.clicked.connect(self._keep_and_close)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        body = basic.row(side, card, gap=theme.SECTION)
        self.setLayout(basic.column(body, self.buttons, gap=theme.WIDE, margin=theme.SECTION))
        self._choose()

    def _choose(self) -> None:
        chosen = self._figures[self.figure.value]
        self.words.show_figure(chosen, self._edits.get(chosen.key, FigureEdit()))
        self._preview()

    def plate(self) -> tuple[Sequence[Panel], FigureSize, Legend]:
        """All that is needed to draw it."""
        chosen, edit = self._figures[self.figure.value], self.words.edit()
        self._edits[chosen.key], wanted = edit, (chosen, edit)
        if self._made[0] != wanted:
            self._made = wanted, with_progress(self, "Drawing…", lambda _: chosen.panels(edit))
        legend = chosen.legend(edit) if self.legend.isChecked() else Legend()
        return self._made[1], self.chosen_size(), legend

    def _keep(self) -> None:
        edits = {key: edit for key, edit in self._edits.items() if edit != FigureEdit()}
        self._document.edit_at("Change Figure", ("figures",), edits)

    def _keep_and_close(self) -> None:
        self._keep()
        self.reject()

    def chosen_size(self) -> FigureSize:
        size = FigureSize(grey=self.grey.isChecked())
        for key, field in _FIELDS.items():
            try:
                if self.entries[key].isEnabled():
                    size = replace(size, **{key: field.read(self.entries[key].text())})
            except InputError as error:
                raise InputError(f"{field.label}: {error.message}") from None
        return size

    def _preview(self) -> None:
        in_pixels = self.format.value in ("png", "tiff")
        self.entries["dpi"].setEnabled(in_pixels)
        try:
            panels, size, legend = self.plate()
            drawing = drawn(panels, size, legend)
        except Cancelled:
            return
        except InputError as error:
            self._say(error.message, usable=False)
            return
        sides = drawing.width, drawing.height
        text = " × ".join(f"{side / POINTS_PER_MM:.0f}" for side in sides) + " mm"
        pixels = " × ".join(f"{side * size.dpi / 72:,.0f}" for side in sides)
        self._say(f"{text}, {pixels} pixels." if in_pixels else f"{text}, sharp at any size.")
        fit = min(self.preview.width() / drawing.width, self.preview.height() / drawing.height)
        image = as_image(drawing, max(int(72 * fit * self.devicePixelRatioF()), 1))
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(QPixmap.fromImage(image))

    def _say(self, text: str, usable: bool = True) -> None:
        self.message.setText(text)
        basic.restyle(self.message, "class", "muted" if usable else "error")
        for button in (self.buttons.button(Button.Ok), self.copy, self.keep):
            button.setEnabled(usable)

    def _copy(self) -> None:
        try:
            _to_clipboard(*self.plate())
            self._keep()
            self._say("The figure is on the clipboard.")
        except InputError as error:
            self._say(error.message, usable=False)

    def accept(self) -> None:
        settings = QSettings()
        settings.setValue("figure/format", self.format.value)
        settings.setValue("figure/grey", "yes" if self.grey.isChecked() else "no")
        settings.setValue("figure/legend", "yes" if self.legend.isChecked() else "no")
        self._keep()
        for key, entry in self.entries.items():
            settings.setValue(f"figure/{key}", entry.text())
        super().accept()


def _on_screen(window: Workspace, timeline: bool) -> tuple[Figures, str]:
    """The figures by name, and the one that she means. There are none if she gave up waiting."""
    if not files.is_current(window) or window.document.screen is None:
        return {}, ""
    try:
        figures = with_progress(window, "Drawing…", partial(offered, window.document))
    except Cancelled:
        return {}, ""
    wanted = TIMELINE if timeline else next(iter(figures), "")
    if wanted not in figures:
        window.statusBar().showMessage("There is no figure here.", 3000)
        return {}, ""
    return figures, wanted


def _to_clipboard(panels: Sequence[Panel], size: FigureSize, legend: Legend) -> None:
    image = tasks.run(lambda _: figure_image(panels, size, legend))
    QApplication.clipboard().setImage(image)


def copy_figure(window: Workspace, timeline: bool) -> None:
    figures, name = _on_screen(window, timeline)
    if figures:
        figure = figures[name]
        edit = window.document.analysis.figures.get(figure.key, FigureEdit())
        _to_clipboard(tasks.run(lambda _: figure.panels(edit)), FigureSize(), figure.legend(edit))
        window.statusBar().showMessage(f"The figure “{name}” is on the clipboard.", 3000)


def save_figure(window: Workspace, timeline: bool) -> None:
    figures, first = _on_screen(window, timeline)
    if not figures:
        return
    dialog = FigureDialog(window, figures, first)
    if dialog.exec():
        (panels, size, legend), suffix = dialog.plate(), f".{dialog.format.value}"
        name = f"{window.document.analysis.title} - {dialog.figure.value}"
        if path := files.choose_path(window, "Save figure", name, _SUFFIXES, suffix):
            form = _SUFFIXES[path.suffix.lower()].lower()
            files.write(window, path, "figure", lambda _: figure_file(panels, form, size, legend))
    dialog.deleteLater()
