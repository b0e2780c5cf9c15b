"""A course's description and department."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    for table in ("courses", "earlier_courses", "course_terms", "earlier_course_terms"):
        for name in ("description", "department"):
            op.add_column(table, sa.Column(name, sa.Text(), server_default="", nullable=False))
