"""Sequential trials: predictive probability, stopping boundaries and exact error rates."""
