"""Benchmarks report times beside floors and peers from the same run. They assert nothing."""
