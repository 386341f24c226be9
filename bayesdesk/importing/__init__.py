"""From a spreadsheet to rows of data, and back.

A kind declares how, in `analysis.sheets`. `importer` chooses its reader, and is the way in. Each
line below imports only from those above it.

    vocabulary/        what a header or a cell usually means, in the English of its glossary
    formats/           a file's bytes → Sheet: cells as text
    report             what she has said (SheetChoices), and all that is assumed, left out or asked
    table, footers     Sheet → SheetTable: the header and the lines of data
    identifiers        which columns could identify someone
    pairs, designs     whether the table has times to an event, or is before and after
    roles, lines       which column has which role, and the cells of each
    values/            a column's cells → numbers, dates or labels
    grain/             what one row is: no total, and no patient or study twice
    reading, reader    the result; the steps to it, and what a reader supplies to them
    fixed/             the reader for a kind's own columns: batches, arms or patients
    levels/            the same for counts by level, whose scale the sheet may supply
    predictors/        the reader for an outcome and predictors of her own choosing
    importer           which of the three
    questions          which kind of analysis a sheet fits
    merging            rows → the analysis that holds them
    attempts           all of it again, each time that she answers in the window
    export             rows and results → CSV or xlsx

The shares and sample sizes by which columns are judged are rules of thumb, not estimates. The
sheets in tests/importing hold them, in a file for each module.
"""
