"""Carries out what teachers have confirmed about their gradebooks. Hold the sync lock."""

from bot.published.cache import DocumentCache
from bot.published.teaching import classes_of
from storage.database import Store
from storage.gradebooks import changes
from storage.gradebooks.teaching import carry_out
from storage.records.state import read_state, write_state
from storage.tables.gradebooks import COURSEWORK


async def carry_out_waiting(store: Store) -> bool:
    """Each within its teacher's reach as it is published now. False if none was waiting."""
    waiting, published = await changes.waiting(store), await DocumentCache(store).latest()
    for change, teacher_id, _, _ in waiting:
        classes = await classes_of(store, published, teacher_id)
        own = next(
            (c for c in classes if (c.term, c.course_id) == (change.term, change.course_id)), None
        )
        async with store.write() as connection:
            if is_done := own and await carry_out(connection, change, teacher_id, own):
                await write_state(connection, (await read_state(connection)).revised([COURSEWORK]))
            await changes.conclude(connection, change.id, "done" if is_done else "refused")
    return bool(waiting)
