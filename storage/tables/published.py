"""Derived data: documents that can always be rebuilt from the records."""

from sqlalchemy import Column, Double, LargeBinary, Table, Text

from storage.tables.base import care, metadata

publications = Table(
    "publications",
    metadata,
    Column("layer", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("published_at", Double, nullable=False),
    info=care(restored="backup"),
)

documents = Table(
    "documents",
    metadata,
    Column("version", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("body", LargeBinary, nullable=False),
    info=care(
        restored="backup", bulk=True, unerased={"key": "an erasure publishes everything anew"}
    ),
)
