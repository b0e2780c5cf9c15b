"""Who is behind a chat, and what they have chosen."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Table, Text

from storage.tables.base import care, metadata

chats = Table(
    "chats",
    metadata,
    Column("id", Text, primary_key=True),  # a keyed hash of channel and address
    Column("channel", Text, nullable=False),
    Column("address", LargeBinary, nullable=False),
    Column("state", LargeBinary),
    Column("consented", Boolean, nullable=False),
    Column("reachable", Boolean, nullable=False),
    info=care(restored="merged", encrypted=("address", "state")),
)

links = Table(
    "links",
    metadata,
    Column("role", Text, primary_key=True),
    Column("person_id", Text, primary_key=True),
    Column("chat_id", Text, ForeignKey("chats.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("code_hash", Text, nullable=False),
    Column("linked_at", Double, nullable=False),
    info=care(restored="merged", student="person_id"),
)

invites = Table(
    "invites",
    metadata,
    Column("code_hash", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("person_id", Text, nullable=False, index=True),
    Column("issued_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    info=care(restored="merged", student="person_id"),
)

wrong_guesses = Table(
    "wrong_guesses",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("guesser", Text, nullable=False, index=True),
    Column("at", Double, nullable=False),
    info=care(restored="live", unerased={"guesser": "holds a lock-out for some minutes"}),
)

# The latest moment at which a person's links and codes were voided, for `restore` to honour.
revocations = Table(
    "revocations",
    metadata,
    Column("role", Text, primary_key=True),
    Column("person_id", Text, primary_key=True),
    Column("at", Double, nullable=False),
    info=care(
        restored="merged", salvaged=True, unerased={"person_id": "keeps a backup's links ended"}
    ),
)

opt_outs = Table(
    "opt_outs",
    metadata,
    Column("student_id", Text, primary_key=True),
    info=care(restored="merged", salvaged=True, student="student_id"),
)

looks = Table(
    "looks",
    metadata,
    Column("student_id", Text, primary_key=True),
    Column("role", Text, primary_key=True),
    Column("staff_id", Text, primary_key=True),
    Column("day", Text, primary_key=True),
    info=care(restored="merged", student="student_id"),
)
