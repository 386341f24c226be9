"""Two arms within strata: a baseline for each stratum, and one effect common to them all."""
