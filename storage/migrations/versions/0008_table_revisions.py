"""A revision for each record table, and a layer of its own for the courses' statistics."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("record_state", sa.Column("tables", sa.Text(), server_default="", nullable=False))
    # The next publication must find the results that were being held back.
    op.execute(
        "INSERT INTO publications (layer, version, fingerprint, published_at) "
        "SELECT 'statistics', version, fingerprint, published_at FROM publications "
        "WHERE layer = 'models'"
    )
