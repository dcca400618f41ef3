"""Drafts a spec from a file of past applicants."""
