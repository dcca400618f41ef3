"""Data files, specs and versions on disk."""
