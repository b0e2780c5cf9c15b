"""Prerequisites, co-requisites and exclusions as offerings files give them."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table in ("offerings", "earlier_offerings"):
        for name in ("prerequisites", "corequisites", "excludes"):
            op.add_column(table, sa.Column(name, sa.Text(), server_default="", nullable=False))
