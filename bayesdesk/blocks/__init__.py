"""Pages, fields and reports as plain data. Whatever shows them decides nothing."""
