"""Which state the records are in. Free of heavy imports."""

import json
import secrets
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.tables.gradebooks import COURSEWORK
from storage.tables.records import RECORD_TABLES, record_state


@dataclass(frozen=True)
class State:
    revision: str = ""
    synced_at: float = 0.0
    latest_sync: int = 0
    applied: str = ""
    origin: str = ""
    undoing: str = ""
    tables: str = ""

    def revision_of(self, table: str) -> str:
        return str(json.loads(self.tables or "{}").get(table, self.revision))

    def revised(self, changed: Collection[str] | None = None) -> "State":
        """Of the tables named, or of all. Random, so that not even a restored store repeats a
        revision for other contents."""
        new = secrets.token_hex(8)
        tables = {
            name: new if changed is None or name in changed else self.revision_of(name)
            for name in (*(table.name for table in RECORD_TABLES), COURSEWORK)
        }
        return replace(self, revision=new, tables=json.dumps(tables))


async def read_state(connection: AsyncConnection) -> State:
    row = (await connection.execute(select(record_state))).first()
    return State(*row) if row else State()


async def write_state(connection: AsyncConnection, state: State) -> None:
    await connection.execute(delete(record_state))
    await connection.execute(insert(record_state).values(asdict(state)))
