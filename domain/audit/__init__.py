"""The log and its proofs. Needs neither numpy nor a database."""
