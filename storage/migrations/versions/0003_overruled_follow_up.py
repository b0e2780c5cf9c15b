"""The closing of an alert that a rise in risk has overruled."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("alerts", sa.Column("overruled", sa.JSON(none_as_null=True)))
