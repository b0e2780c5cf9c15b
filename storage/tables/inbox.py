"""What the Telegram channel keeps. `chat` is a keyed hash."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, LargeBinary, Table, Text

from storage.tables.base import care, metadata

inbox = Table(
    "inbox",
    metadata,
    Column("key", Text, primary_key=True),
    Column("update_id", BigInteger, nullable=False, index=True),
    Column("chat", Text, nullable=False),
    Column("body", LargeBinary, nullable=False),
    Column("replica", Text),  # the one that is answering it
    Column("parts_sent", Integer, nullable=False, server_default="0"),
    Index(None, "chat", "update_id"),
    Index(None, "replica", "chat"),
    info=care(restored="live", encrypted=("body",), unerased={"chat": "goes once it is answered"}),
)

# Outlives the inbox row, so that an update delivered twice is answered once.
seen_updates = Table(
    "seen_updates",
    metadata,
    Column("key", Text, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    info=care(restored="live"),
)

replicas = Table(
    "replicas",
    metadata,
    Column("id", Text, primary_key=True),
    Column("leased_until", Double, nullable=False),
    info=care(restored="live"),
)

long_buttons = Table(
    "long_buttons",
    metadata,
    Column("chat", Text, primary_key=True),
    Column("token", Text, primary_key=True),
    Column("body", LargeBinary, nullable=False),
    Column("expires_at", Double, nullable=False, index=True),
    info=care(restored="live", channel_chat="chat", encrypted=("body",)),
)

telegram_bot = Table(
    "telegram_bot", metadata, Column("username", Text, primary_key=True), info=care(restored="live")
)
