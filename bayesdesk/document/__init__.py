"""The one mutable model, and the worker that computes for it."""
