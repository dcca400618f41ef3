"""Notices of adverse action."""
