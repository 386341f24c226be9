"""What a header or a cell usually means, judged by its text alone."""
