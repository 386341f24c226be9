"""Group sequential trials: predictive probability, stopping boundaries, operating characteristics.

A `TrialModel` under `Rules` makes a `Design` (`design.py`), and `methods.py` says which method
serves which model. `counts/` is for binomial and Poisson outcomes, `normal/` for means and other
normal estimates, and `simon.py` is Simon's two-stage design.
"""
