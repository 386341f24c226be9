"""What one cell says: a number and its unit, a date, a label or a missing value."""
