"""Taking back the latest sync. Hold the sync lock."""

from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import delete, exists, insert, select

from storage.database import Store
from storage.errors import Refusal
from storage.records.state import read_state, write_state
from storage.tables.gradebooks import COURSEWORK, gradebooks
from storage.tables.records import RECORD_TABLES, ended_reach, syncs

UNDO_LEVELS = 10


async def undo_latest(store: Store, *, keep_gradebooks: bool = False) -> str:
    """Returns a sentence on what was taken back. `keep_gradebooks` passes over the syncs that
    brought nothing else."""
    async with store.write() as connection:
        wanted = select(syncs).where(~syncs.c.only_gradebooks) if keep_gradebooks else select(syncs)
        latest = (await connection.execute(wanted.order_by(syncs.c.id.desc()))).first()
        if latest is None:
            raise Refusal(
                f"There is no sync to undo; the last {UNDO_LEVELS} that changed something are "
                "kept. Sync a corrected export instead."
            )
        changed = []
        for table in () if latest.only_gradebooks else RECORD_TABLES:
            names = [*table.columns, "sync"]
            replaced = table.earlier.c.replaced_by == latest.id
            earlier = select(*(table.earlier.c[name] for name in names)).where(replaced)
            gone = await connection.execute(
                delete(table.live).where(table.live.c.sync == latest.id)
            )
            await connection.execute(insert(table.live).from_select(names, earlier))
            back = await connection.execute(delete(table.earlier).where(replaced))
            if gone.rowcount or back.rowcount:
                changed.append(table.name)
        books = await connection.execute(delete(gradebooks).where(gradebooks.c.sync == latest.id))
        changed += [COURSEWORK] if books.rowcount else []
        later = await connection.scalar(select(exists().where(gradebooks.c.at > latest.at)))
        await connection.execute(delete(syncs).where(syncs.c.id == latest.id))
        await connection.execute(delete(ended_reach).where(ended_reach.c.at == latest.at))
        when = datetime.fromtimestamp(latest.at, UTC)
        undone = f"the sync of {when:%Y-%m-%d %H:%M} UTC ({latest.summary})"
        state = replace((await read_state(connection)).revised(changed), applied="", undoing=undone)
        synced_at = state.synced_at if latest.only_gradebooks else latest.previous_at
        await write_state(connection, replace(state, synced_at=synced_at))
    return f"Took back {undone}." + " Gradebooks that came after it stay." * bool(later)


async def unfinished(store: Store) -> str:
    """A sentence on an undo that was cut off before `finish`, unless a sync has followed."""
    async with store.read() as connection:
        undone = (await read_state(connection)).undoing
    return undone and (
        f"Finished an interrupted undo, which took back {undone}. Nothing more was taken back."
    )


async def finish(store: Store) -> None:
    async with store.write() as connection:
        await write_state(connection, replace(await read_state(connection), undoing=""))
