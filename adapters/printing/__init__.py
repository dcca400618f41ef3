"""Notices and dossiers, as pages."""
