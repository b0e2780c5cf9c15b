"""Which store this is, and an undo that has not finished."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("origin", "undoing"):
        op.add_column("record_state", sa.Column(name, sa.Text(), server_default="", nullable=False))
