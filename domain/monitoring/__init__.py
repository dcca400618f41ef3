"""Stability, performance and fairness, of a log or of a file."""
