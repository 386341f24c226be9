"""Phase I dose finding: the power model, three designs, and their operating characteristics."""
