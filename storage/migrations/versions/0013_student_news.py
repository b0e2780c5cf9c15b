"""The outbox also holds news for students, which belongs to no alert."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    with op.batch_alter_table("outbox", table_kwargs={"sqlite_autoincrement": True}) as outbox:
        outbox.alter_column("alert_id", existing_type=sa.Integer, nullable=True)
        outbox.add_column(sa.Column("about", sa.JSON(none_as_null=True)))
