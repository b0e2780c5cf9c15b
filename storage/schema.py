"""Keeps a store's format in step with this release."""

from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, text

from storage.errors import Refusal

MIGRATIONS = Path(__file__).parent / "migrations"
# A migration's file name starts with its revision, so opening a current store skips Alembic.
REVISIONS = sorted(path.name.split("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
MIGRATION_LOCK = 0x436F7572


def refuse_newer(revision: str, subject: str) -> None:
    if revision not in REVISIONS:
        raise Refusal(
            f"{subject} has format {revision}, written by a newer Coursewise. "
            "It was left untouched; upgrade Coursewise to open it."
        )


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def upgrade(connection: Connection) -> None:
    from alembic import command, config

    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, "head")
