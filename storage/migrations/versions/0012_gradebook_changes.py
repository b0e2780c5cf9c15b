"""Teachers' changes to their gradebooks, until they are carried out."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text(), nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "gradebook_changes",
        *_texts("id", "teacher_id", "state"),
        sa.Column("at", sa.Double(), nullable=False),
        *_texts("body"),
        sa.PrimaryKeyConstraint("id", name="pk_gradebook_changes"),
    )
    op.create_table(
        "uploaded_scores",
        *_texts("change", "student_id"),
        sa.Column("book", sa.Integer(), nullable=False),
        *_texts("places", "scores"),
        sa.PrimaryKeyConstraint("change", "student_id", name="pk_uploaded_scores"),
        sa.ForeignKeyConstraint(
            ["change"],
            ["gradebook_changes.id"],
            name="fk_uploaded_scores_change",
            ondelete="CASCADE",
        ),
    )
