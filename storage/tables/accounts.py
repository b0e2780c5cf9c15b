"""Who is behind a chat, and what they have chosen."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Table, Text

from storage.tables.base import metadata

chats = Table(
    "chats",
    metadata,
    Column("id", Text, primary_key=True),  # a keyed hash of channel and address
    Column("channel", Text, nullable=False),
    Column("address", LargeBinary, nullable=False),  # encrypted
    Column("state", LargeBinary),  # encrypted
    Column("consented", Boolean, nullable=False),
    Column("reachable", Boolean, nullable=False),
)

links = Table(
    "links",
    metadata,
    Column("role", Text, primary_key=True),
    Column("person_id", Text, primary_key=True),
    Column("chat_id", Text, ForeignKey("chats.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("code_hash", Text, nullable=False),
    Column("linked_at", Double, nullable=False),
)

invites = Table(
    "invites",
    metadata,
    Column("code_hash", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("person_id", Text, nullable=False, index=True),
    Column("issued_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
)

wrong_guesses = Table(
    "wrong_guesses",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("guesser", Text, nullable=False, index=True),
    Column("at", Double, nullable=False),
)

# The latest moment at which a person's links and codes were voided, for `restore` to honour.
revocations = Table(
    "revocations",
    metadata,
    Column("role", Text, primary_key=True),
    Column("person_id", Text, primary_key=True),
    Column("at", Double, nullable=False),
)

opt_outs = Table("opt_outs", metadata, Column("student_id", Text, primary_key=True))

looks = Table(
    "looks",
    metadata,
    Column("student_id", Text, primary_key=True),
    Column("role", Text, primary_key=True),
    Column("staff_id", Text, primary_key=True),
    Column("day", Text, primary_key=True),
)
