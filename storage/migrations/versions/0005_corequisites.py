"""Co-requisites and exclusions."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for table in ("courses", "earlier_courses"):
        for name in ("corequisites", "excludes"):
            op.add_column(table, sa.Column(name, sa.Text(), server_default="", nullable=False))
