"""The normal linear model, computed exactly as a mixture of normal posteriors."""
