"""Notices, dossiers and model documents, as pages."""
