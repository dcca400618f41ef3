"""What becomes of a decision afterwards. The decision itself never changes."""
