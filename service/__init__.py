"""Use cases and the ports they need. Owns transactions and permissions."""
