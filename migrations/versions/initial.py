"""The initial schema. It is plain SQL, for the database administrators who will review it."""

from importlib.resources import files

from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    for part in ("log", "catalog", "decisions", "cases", "monitoring", "guards", "views"):
        statements = files("migrations").joinpath("initial", f"{part}.sql").read_text("utf-8")
        op.get_bind().exec_driver_sql(statements, execution_options={"no_parameters": True})
