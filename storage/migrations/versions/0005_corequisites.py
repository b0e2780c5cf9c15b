"""Co-requisites and exclusions, and the new shape of a published requirement."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

documents = sa.table(
    "documents",
    sa.column("version"),
    sa.column("kind"),
    sa.column("key"),
    sa.column("body", sa.LargeBinary),
)


def upgrade() -> None:
    for table in ("courses", "earlier_courses"):
        for name in ("corequisites", "excludes"):
            op.add_column(table, sa.Column(name, sa.Text(), server_default="", nullable=False))
    _mark_published_as_unread()


def _mark_published_as_unread() -> None:
    """Until the next sync reads them with the grammar."""
    store, texts = op.get_bind(), dict[str, str]()
    for kind in ("catalogue", "electives"):
        for row in store.execute(documents.select().where(documents.c.kind == kind)).all():
            document = json.loads(row.body)
            for course_id, course in document["courses"].items():
                text = texts.setdefault(course_id, course.pop("prerequisites", ""))
                course["needs"] = {"kind": "unread", "text": text} if text else None
            same = documents.update().filter_by(version=row.version, kind=kind, key=row.key)
            store.execute(same.values(body=json.dumps(document).encode()))
