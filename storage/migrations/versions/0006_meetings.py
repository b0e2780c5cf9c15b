"""An offering's component, weeks and room."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for table in ("offerings", "earlier_offerings"):
        for name in ("component", "weeks", "room"):
            op.add_column(table, sa.Column(name, sa.Text(), server_default="", nullable=False))
