"""Which state the records are in. Free of heavy imports."""

import secrets
from dataclasses import asdict, dataclass, replace

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.tables.records import record_state


@dataclass(frozen=True)
class State:
    revision: str = ""
    synced_at: float = 0.0
    latest_sync: int = 0
    applied: str = ""
    origin: str = ""
    undoing: str = ""

    def revised(self) -> "State":
        """Random, so that not even a restored store repeats a revision for other contents."""
        return replace(self, revision=secrets.token_hex(8))


async def read_state(connection: AsyncConnection) -> State:
    row = (await connection.execute(select(record_state))).first()
    return State(*row) if row else State()


async def write_state(connection: AsyncConnection, state: State) -> None:
    await connection.execute(delete(record_state))
    await connection.execute(insert(record_state).values(asdict(state)))
