"""The log's secrets and checkpoints, and the thread that seals it."""
