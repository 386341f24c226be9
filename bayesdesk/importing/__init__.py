"""From text copied out of a spreadsheet to rows of data."""
