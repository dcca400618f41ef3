"""Logs, traces and metrics. No applicant's data and no credential reaches any of them."""
