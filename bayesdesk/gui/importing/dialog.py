"""Shows how a sheet is being read, asks what is in doubt, and reads the totals back.

It changes nothing itself: when it is accepted, `analysis` holds the result.
"""

import dataclasses
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFrame, QScrollArea, QWidget

from bayesdesk import kinds
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.sheets import spec_of
from bayesdesk.errors import InputError, Place
from bayesdesk.gui.importing import sections
from bayesdesk.gui.importing.options import UNANSWERED, Option, Options
from bayesdesk.gui.importing.predictors import Predictors
from bayesdesk.gui.importing.preview import Preview
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.waiting import with_progress
from bayesdesk.importing import merging, questions
from bayesdesk.importing.attempts import Attempt, ImportRequest
from bayesdesk.importing.formats import text
from bayesdesk.importing.formats.files import open_sheets
from bayesdesk.importing.formats.sheet import Sheet
from bayesdesk.importing.importer import reader_for
from bayesdesk.importing.lines import BadRow
from bayesdesk.importing.report import SheetChoices
from bayesdesk.language.units import capitalised, counted
from bayesdesk.progress import Cancelled, Progress, share
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis

Button = QDialogButtonBox.StandardButton

_ENCODINGS = {
    "": "Automatic", "cp1250": "Central European", "cp1251": "Cyrillic", "cp1253": "Greek",
    "cp1254": "Turkish", "cp1255": "Hebrew", "cp1256": "Arabic", "cp1257": "Baltic",
    "mac_roman": "Old Mac", "gb18030": "Chinese (simplified)", "big5": "Chinese (traditional)",
    "cp932": "Japanese", "cp949": "Korean", "latin_1": "Latin-1",
}  # fmt: skip
_WAITING = "Reading the sheet…"


def _changes(before: Kind[Any], after: Kind[Any]) -> list[str]:
    """What the import would do to her analysis, apart from its data."""
    measures = (spec_of(each).option(each.analysis, "measure") for each in (before, after))
    was, now = (measure.replace("_", " ") for measure in measures)
    found = [f"The measure will change from {was} to {now}."] * (was != now)
    if before.analysis.priors != after.analysis.priors:
        found.append("The priors and thresholds will start afresh, as they are on another scale.")
    return found


class _Told(QScrollArea):
    """As tall as its text, within limits, so that the preview has the rest."""

    def __init__(self, *labels: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._text = QWidget()
        self._text.setLayout(basic.column(*labels, None))
        self.setWidget(self._text)
        self.setFrameShape(QFrame.Shape.NoFrame)
        for each in (self._text, self.viewport()):
            each.setAutoFillBackground(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            needed = self._text.heightForWidth(self.width() - theme.em(1))  # less a scroll bar
            self.setFixedHeight(min(max(needed, theme.em(6)), theme.em(16)))
        return super().eventFilter(watched, event)


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, origin: Path | str, kind: Kind[Any] | None) -> None:
        """`origin` is a file or pasted text. Without a `kind`, it becomes a new analysis."""
        super().__init__(parent)
        self._origin = origin
        self._own = kind and kinds.kind_of(kind.analysis)  # a copy, since another thread uses it
        self._format = {"encoding": "", "separator": ""}
        self._sheets: list[Sheet] = []
        self._attempt: Attempt

        name = origin.name if isinstance(origin, Path) else ""
        self.setWindowTitle("Import data" if name else "Paste rows")
        self.preview, self.predictors, self.options = Preview(), Predictors(), Options()
        self.preview.role_picked.connect(lambda *said: self._try(self._attempt.with_role(*said)))
        self.preview.ticked.connect(self._tick, Qt.ConnectionType.QueuedConnection)
        self.predictors.picked.connect(lambda said: self._try(self._attempt.with_predictors(said)))
        self.predictors.pointed.connect(self.preview.show_column)
        self.options.picked.connect(self._try)
        self.summary = basic.label(wrap=True)
        self.cautions = basic.label(style="caution", wrap=True)
        self.meaning = basic.label(wrap=True)
        self.account = basic.label(style="muted", wrap=True)
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._lay_out(name)

    def _lay_out(self, name: str) -> None:
        told = _Told(self.summary, self.cautions, self.meaning, self.account)
        card = basic.Card()
        card.setLayout(basic.column(self.preview, margin=theme.GAP))
        left = basic.column(card, told, gap=theme.WIDE)
        body = basic.row(
            left,
            self.predictors,
            self.options,
            gap=theme.SECTION,
        )
        title = basic.label(f"Import {name}" if name else "Paste rows", "large", wrap=True)
        lead = "Say what each column holds, and check the totals. Nothing changes until you agree."
        top = basic.column(title, basic.label(lead, "muted", wrap=True), gap=2)
        self.setLayout(basic.column(top, body, self.buttons, gap=theme.WIDE, margin=theme.SECTION))
        basic.fit_on_screen(self, 84, 46)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show()
        (self.options.asked() or self.buttons.button(Button.Ok)).setFocus()

    def discard(self) -> None:
        """Let go of the sheet at once: it is large, and holds what must not be kept."""
        self.predictors.blockSignals(True)  # a field that is open would enter its text as it goes
        self.preview.forget()
        self.options.show_sections([])
        vars(self).pop("_attempt", None)
        for sheet in self._sheets:
            sheet.lines.clear()
        self.deleteLater()

    @property
    def analysis(self) -> Analysis | None:
        return self._attempt.analysis

    @property
    def is_beyond_doubt(self) -> bool:
        """Whether this is a paste that can go straight in."""
        return bool(self._own) and isinstance(self._origin, str) and self._attempt.is_beyond_doubt

    # Reading. All of it runs on a task's thread, while the dialog takes no input.

    def load(self) -> None:
        """Raises InputError if there is no table at all, and Cancelled."""
        parent = self if self.isVisible() else self.parentWidget()
        assert parent is not None
        self._sheets, self._attempt = with_progress(parent, _WAITING, self._load)
        self._show_summary()

    def _load(self, progress: Progress) -> tuple[list[Sheet], Attempt]:
        origin, first = self._origin, share(progress, 0, 0.3)
        if isinstance(origin, Path):
            sheets = open_sheets(origin, progress=first, **self._format)
        else:
            sheets = [text.split(origin, "", self._format["separator"], first)]
        is_chosen = self._sheets and not self._attempt.request.objection
        kind, objection = self._attempt.request.kind if is_chosen else self._own, ""
        if kind is None:
            likely, objection = questions.propose(sheets, kinds.all_kinds())
            kind = self._blank(likely)
        layout = questions.fitting_layout(sheets, kind, SheetChoices())
        sheet = questions.sheets_with_data(sheets, layout, SheetChoices())[0]
        request = ImportRequest(sheet, kind, objection=objection)
        return sheets, Attempt.at(request, share(progress, 0.3, 1))

    def _blank(self, kind: type[Kind[Any]]) -> Kind[Any]:
        title = self._origin.stem if isinstance(self._origin, Path) else kind.new().title
        return kind(replace(kind.new(), title=title.encode(errors="replace").decode()))

    def _try(self, request: ImportRequest | None) -> None:
        """If it is cancelled, everything stays as it was."""
        if request:
            with suppress(Cancelled):
                self._attempt = with_progress(self, _WAITING, partial(Attempt.at, request))
        self._show()

    # What she can say of the analysis and the file

    def _tick(self, number: int, wanted: bool) -> None:
        self._try(self._attempt.with_row(number, wanted))

    def _pick_format(self, key: str, value: str) -> None:
        earlier, self._format = self._format, self._format | {key: value}
        try:
            self.load()
        except (InputError, Cancelled) as error:
            self._format = earlier
            if isinstance(error, InputError):
                basic.ask(self, "It cannot be read in that way.", error.message)

    def _with_option(self, place: Place, value: Any) -> ImportRequest | None:
        attempt = self._attempt
        now, shown, said = attempt.request, attempt.reading.kind, attempt.choices
        # Going back to her own measure brings back her own priors.
        start = now.kind if place == ("measure",) else attempt.layout
        start = self._own if self._own and place == ("measure",) else start
        try:
            kind = kinds.kind_of(start.with_field(place, value))
        except InputError as error:
            basic.ask(self, "That cannot be changed here.", error.message)
            return None
        said = dataclasses.replace(said, options=said.options | {str(place[0])})
        layout = questions.fitting_layout([now.sheet], kind, said)
        if [c.role for c in layout.columns()] != [c.role for c in shown.columns()]:
            said = dataclasses.replace(said.saying(rows=()), columns={})
        return ImportRequest(now.sheet, kind, said, now.target)

    def _with_kind(self, kind: type[Kind[Any]]) -> ImportRequest:
        return ImportRequest(self._attempt.request.sheet, self._blank(kind))

    def _analysis_options(self) -> list[Option]:
        now, reading = self._attempt.request, self._attempt.reading
        kind, targets = reading.kind, merging.targets(now.kind.analysis)
        if kind.analysis.data:  # the rows that are here already fix what is measured
            pick = partial(ImportRequest, now.sheet, now.kind, now.choices)
            return [Option("target", "Where", targets, now.target, pick, wide=True)]
        asked = [("measure",)] * reading.report.asks_for_measure
        reader = reader_for(kind)
        own = [
            Option(
                str(field.place[-1]), field.label or field.placeholder.capitalize(),
                dict(field.choices),
                UNANSWERED if field.place in asked else paths.get(kind.analysis, field.place),
                partial(self._with_option, field.place),
            )
            for field in ([] if now.objection else reader.options(reading.roles))
            if not self._own or field.place[0] in reader.spec.settles
        ]  # fmt: skip
        if self._own:
            return own
        names = {each: each.question for each in kinds.all_kinds()}
        chosen = UNANSWERED if now.objection else type(kind)
        return [Option("kind", "Question", names, chosen, self._with_kind, wide=True), *own]

    def _file_options(self) -> list[Option]:
        attempt, found = self._attempt, []
        sheet, table = attempt.reading.sheet, attempt.reading.table
        if len(self._sheets) > 1:
            names = {each: each.name for each in self._sheets}
            pick = partial(ImportRequest, kind=attempt.request.kind)
            found.append(Option("sheet", "Sheet", names, sheet, pick))
        at = str(table.header_row) if table else attempt.choices.one("header")
        last = min(max(int(at or 0), 30), len(sheet.lines))
        rows = {"0": "None"} | {str(row): f"Row {row}" for row in range(1, last + 1)}
        found.append(Option("header", "Headers", rows, at, partial(attempt.with_answer, "header")))
        separators = {"": "Automatic"} | {name: name.title() for name in text.SEPARATORS}
        formats = {"separator": separators} if sheet.separator else {}
        formats |= {"encoding": _ENCODINGS} if sheet.file else {}
        for key, choices in formats.items() if not sheet.name else ():
            change = partial(self._pick_format, key)
            found.append(Option(key, key.title(), choices, self._format[key], change))
        return found

    # Showing

    def _show(self) -> None:
        attempt = self._attempt
        self.preview.show_reading(attempt.reading)
        self.predictors.show_reading(attempt.reading)
        self.options.show_sections(
            [
                ("ANALYSIS", self._analysis_options()),
                *sections.sections(attempt),
                ("SHEET", self._file_options()),
            ]
        )
        self._show_summary()
        ok = self.buttons.button(Button.Ok)
        ok.setText("Import" if attempt.request.target in ("", merging.ADD) else "Replace Rows")
        ok.setEnabled(attempt.analysis is not None)
        self._order_tabs()

    def _order_tabs(self) -> None:
        """The lists above the columns are many, so they come after all that she usually needs."""
        parts = self.options, self.predictors, self.buttons
        stops = [each for part in parts for each in basic.in_reading_order(part)]
        for first, second in pairwise([*stops, self.preview, *self.preview.roles]):
            self.setTabOrder(first, second)

    def _show_summary(self) -> None:
        reading, problem = self._attempt.reading, self._attempt.reading.problem
        cautions, account = list(reading.report.cautions), reading.account(with_labels=False)
        if self._own:
            cautions += _changes(self._own, reading.kind)
        if problem:
            hint = " Correct the sheet, or untick the row." * isinstance(problem, BadRow)
            self.summary.setText(problem.message + hint)
        else:
            size = counted(len(reading.rows), "row")
            self.summary.setText(f"{capitalised(reading.read_back)}.")
            steps = ", each a step of the timeline" * spec_of(reading.kind).row_type.in_sequence
            account = [f"That makes {size} of data{steps}.", *account]
        basic.show_text(self.meaning, "" if problem else "\n".join(reading.meaning()))
        if reading.table and reading.roles and reading.has_columns:
            if reading.roles.guessed:
                cautions.append("The headers do not say what every column is: check each one.")
            account += reading.not_stored()
        style = "error" if isinstance(problem, BadRow) else "caution" if problem else "large"
        basic.restyle(self.summary, "class", style)
        basic.show_text(self.cautions, "\n".join(cautions))
        basic.show_text(self.account, "\n".join(account))
