"""Degree requirements, study plans, exceptions, and a student's further majors and minors."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

TABLES = {
    "requirements": (
        "program requirement cohorts nth",
        "needs courses part_of shares min_grade line",
    ),
    "study_plans": ("program cohort course_id", "category line"),
    "exceptions": ("student_id program requirement action course_id", ""),
}


def _text(names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text(), server_default="", nullable=False) for name in names.split()]


def upgrade() -> None:
    for table in ("students", "earlier_students"):
        op.add_column(table, *_text("also"))
    for table, (key, values) in TABLES.items():
        op.create_table(
            table,
            *(sa.Column(name, sa.Text(), primary_key=True) for name in key.split()),
            *_text(values),
            sa.Column("sync", sa.Integer(), nullable=False),
            sqlite_with_rowid=False,
        )
        op.create_table(
            f"earlier_{table}",
            *_text(f"{key} {values}"),
            sa.Column("sync", sa.Integer(), nullable=False),
            sa.Column("replaced_by", sa.Integer(), nullable=False),
        )
