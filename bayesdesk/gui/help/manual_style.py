"""Typesets a page of the manual. Qt reads Markdown, but applies no style sheet to it."""

from collections.abc import Iterator

from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)

from bayesdesk.gui.widgets import theme

_HEADING_SIZES = {1: 1.9, 2: 1.36, 3: 1.12}
_FULL_WIDTH = QTextLength(QTextLength.Type.PercentageLength, 99)  # 100 can overflow
_Property = QTextFormat.Property


def blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


def typeset(document: QTextDocument) -> None:
    everything = QTextCursor(document)
    everything.beginEditBlock()  # so that the page is laid out once
    for block in blocks(document):
        _space(block)
        for span in block.textFormats():
            cursor = QTextCursor(block)
            cursor.setPosition(block.position() + span.start)
            cursor.setPosition(cursor.position() + span.length, QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(_lettering(span.format, block))
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            _rule(frame)
    everything.endEditBlock()


def _is_code(block: QTextBlock) -> bool:
    return block.isValid() and block.blockFormat().hasProperty(_Property.BlockCodeLanguage)


def _space(block: QTextBlock) -> None:
    cursor, form = QTextCursor(block), block.blockFormat()
    above, below, leading = 0, theme.WIDE, theme.TIGHT
    if cursor.currentTable():
        below, leading = 0, 1
    elif level := form.headingLevel():
        above, below = (0 if level == 1 else 2 * theme.WIDE), theme.GAP
    elif _is_code(block):
        below, leading = (0 if _is_code(block.next()) else theme.SECTION), 0
        form.setBackground(QColor(theme.colours.window))
        form.setTextIndent(theme.GAP)
        form.setNonBreakableLines(False)  # nothing scrolls sideways
    elif block.textList() and block.next().textList():
        below = theme.TIGHT
    form.setTopMargin(above)
    form.setBottomMargin(below)
    form.setLineHeight(leading, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
    cursor.setBlockFormat(form)


def _lettering(form: QTextCharFormat, block: QTextBlock) -> QTextCharFormat:
    if form.isImageFormat():
        picture = form.toImageFormat()
        picture.setMaximumWidth(_FULL_WIDTH)
        return picture
    size = block.document().defaultFont().pointSizeF()
    if level := block.blockFormat().headingLevel():
        form.clearProperty(_Property.FontSizeAdjustment)
        form.setFontPointSize(size * _HEADING_SIZES.get(level, 1))
        form.setFontWeight(QFont.Weight.DemiBold)
    elif form.fontFixedPitch() or _is_code(block):
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        form.setFontFamilies(["Consolas", fixed.family()])
        form.setFontPointSize(size * 0.92)
        form.setBackground(QColor(theme.colours.window))
    if form.isAnchor():
        form.setForeground(QColor(theme.colours.accent))
    return form


def _rule(table: QTextTable) -> None:
    """A line under each row, and none between columns."""
    form = table.format()
    form.setBorder(0)
    form.setBorderCollapse(True)
    form.setCellSpacing(0)
    form.setWidth(_FULL_WIDTH)
    form.setTopMargin(theme.WIDE)
    form.setBottomMargin(theme.GAP)
    table.setFormat(form)
    for row in range(table.rows()):
        for column in range(table.columns()):
            cell = table.cellAt(row, column)
            edges = cell.format().toTableCellFormat()
            edges.setPadding(theme.TIGHT + 1)
            edges.setLeftPadding(theme.GAP if column else 0)
            edges.setBottomBorder(1)
            edges.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            edges.setBottomBorderBrush(QColor(theme.colours.line if row else theme.colours.edge))
            cell.setFormat(edges)
