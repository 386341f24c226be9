"""Reading and writing numbers, dates and English."""
