"""Advisory locks. Each is held until its transaction ends.

The migrations' functions also take (1, 1) for the catalog, and one-part keys for claims.
"""

from sqlalchemy import text

MIGRATION = text("SELECT pg_advisory_xact_lock(1, 0)")
ERASURE = text("SELECT pg_advisory_xact_lock(1, 2)")
NO_ERASURE = text("SELECT pg_advisory_xact_lock_shared(1, 2)")
"""For whoever adds to a decision, which must not be erased meanwhile."""
REPAYMENTS = text("SELECT pg_advisory_xact_lock(1, 3)")
CASE = text("SELECT pg_advisory_xact_lock(2, hashtext(lower(:id)))")
