"""Gradebooks, and the logins and addresses by which platforms know people."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text(), nullable=False) for name in names]


def upgrade() -> None:
    for table in ("students", "earlier_students", "staff", "earlier_staff"):
        for name in ("email", "login"):
            op.add_column(table, sa.Column(name, sa.Text(), server_default="", nullable=False))
    op.add_column(
        "syncs",
        sa.Column("only_gradebooks", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    op.create_table(
        "gradebooks",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        *_texts("term", "course_id", "section"),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        *_texts("teacher_id", "digest", "listed"),
        sa.PrimaryKeyConstraint("id", name="pk_gradebooks"),
    )
    op.create_index(
        "ix_gradebooks_term_course_id_section", "gradebooks", ["term", "course_id", "section"]
    )
    op.create_table(
        "gradebook_scores",
        sa.Column("gradebook", sa.Integer(), nullable=False),
        *_texts("student_id", "places", "scores"),
        sa.PrimaryKeyConstraint("gradebook", "student_id", name="pk_gradebook_scores"),
        sa.ForeignKeyConstraint(
            ["gradebook"],
            ["gradebooks.id"],
            name="fk_gradebook_scores_gradebook",
            ondelete="CASCADE",
        ),
        sqlite_with_rowid=False,
    )
    key = ("term", "course_id", "section", "item")
    op.create_table(
        "gradebook_weights",
        *_texts(*key),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint(*key, name="pk_gradebook_weights"),
    )
