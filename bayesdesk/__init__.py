"""BayesDesk: Bayesian analysis for clinicians, offline."""

__version__ = "0.1.0"
