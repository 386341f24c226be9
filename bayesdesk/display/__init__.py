"""What is shown, as plain data, and how numbers and dates are read and written."""
