"""The outside world: HTTP, the command line, Postgres and files."""
