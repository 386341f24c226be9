"""A diagnostic test."""
