"""The database schema. `adapters.postgres.schema` runs these."""
