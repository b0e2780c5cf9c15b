"""Brings the store in step with a registrar's files, in one transaction. Hold the sync lock."""

import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.database import Store
from storage.errors import Doubt, Refusal
from storage.gradebooks import versions
from storage.importing.batch import Batch
from storage.importing.formats.files import digest, list_files
from storage.importing.merging.rules import Delta
from storage.importing.options import Grading, Importing
from storage.importing.read import Progress, read_exports
from storage.importing.values.results import Grader
from storage.records import bulk_rows
from storage.records.state import State, read_state, write_state
from storage.sync import reach
from storage.sync.gradebooks import plan_gradebooks
from storage.sync.plan import Prospect, near_twins, plan
from storage.sync.report import Changes, Report, changes_of
from storage.sync.set_aside import by_layout, is_set_aside_file, write_set_aside
from storage.sync.undo import UNDO_LEVELS
from storage.tables.records import RECORD_TABLES, attempts, ended_reach, syncs

READING_SHARE = 0.4
# May refuse the changes, by rules that storage does not know.
Vet = Callable[[Prospect, Batch], Awaitable[None]]


async def import_files(
    store: Store,
    paths: Iterable[Path],
    grading: Grading,
    importing: Importing,
    *,
    full: bool = False,
    sure: bool = False,
    dry_run: bool = False,
    set_aside: Path | None = None,
    arrivals: Mapping[Path, int] | None = None,
    release: str = "",
    current_term: str = "",
    vet: Vet | None = None,
    progress: Progress | None = None,
) -> Report:
    """Rows that cannot be trusted refuse the whole sync, unless they may go to `set_aside`."""
    tell = progress or (lambda stage, share: None)
    files = list_files(paths, importing)
    if set_aside:
        _check_set_aside(set_aside, files)
    settings = (grading, grading.is_assumed, importing, full, release, current_term)
    fingerprint = digest(files, settings)
    async with store.read() as connection:
        if (await read_state(connection)).applied == fingerprint:
            return Report(None, Changes(), dry_run, ())
        sizes = select(attempts.live.c.term, func.count()).group_by(attempts.live.c.term)
        stored_terms = dict((await connection.execute(sizes)).all())
    batch = read_exports(
        files,
        grading,
        importing,
        set_aside=set_aside is not None,
        arrivals=arrivals,
        stored_terms=stored_terms,
        progress=lambda stage, share: tell(stage, share * READING_SHARE),
    )
    if digest(files, settings) != fingerprint:
        raise Refusal("A file changed while it was being read. Sync again once it is complete.")
    aside = by_layout(set_aside, batch) if set_aside else {}
    for target in aside:
        _check_set_aside(target, files)
    for target, parts in aside.items():
        write_set_aside(target, parts)
    changes = await apply(
        store,
        batch,
        grading,
        importing,
        full=full,
        sure=sure,
        current_term=current_term,
        dry_run=dry_run,
        vet=vet,
        fingerprint="" if batch.problems else fingerprint,
        progress=lambda stage, share: tell(stage, READING_SHARE + share * (1 - READING_SHARE)),
    )
    return Report(batch, changes, dry_run, tuple(aside))


async def apply(
    store: Store,
    batch: Batch,
    grading: Grading,
    importing: Importing,
    *,
    full: bool = False,
    sure: bool = False,
    current_term: str = "",
    dry_run: bool = False,
    fingerprint: str = "",
    vet: Vet | None = None,
    progress: Progress = lambda stage, share: None,
) -> Changes:
    """`fingerprint` names the files, which will change nothing until something else does."""
    progress("Comparing with the store", 0)
    grader = Grader(grading, importing)
    async with store.read() as connection:
        deltas, erased = await plan(connection, batch, grader, importing, full, current_term)
        notes = [note for delta in deltas for note in delta.notes]
        notes += await near_twins(connection, batch)
        books = await plan_gradebooks(connection, batch, deltas, importing, grader)
        notes += books.notes
        if vet:
            await vet(Prospect(connection, {delta.table.name: delta for delta in deltas}), batch)
    if not sure and (doubts := [doubt for delta in deltas for doubt in delta.doubts]):
        if not dry_run:
            raise Doubt("\n".join(doubts))
        notes += [*doubts, "A sync would stop here, and ask."]
    changes = replace(changes_of(deltas, erased, books), notes=tuple(notes))
    if dry_run:
        return changes
    await commit(store, deltas, changes, fingerprint, progress, [*books.added, *books.changed])
    return changes


async def commit(
    store: Store,
    deltas: Sequence[Delta],
    changes: Changes,
    fingerprint: str = "",
    progress: Progress = lambda stage, share: None,
    books: Sequence[versions.Book] = (),
) -> None:
    async with store.write() as connection:
        state = replace(await read_state(connection), applied=fingerprint)
        if changes.any:
            state = await _record_sync(connection, state, changes)
            await _write(connection, deltas, state.latest_sync, progress)
            await versions.add(connection, books, sync=state.latest_sync)
            if ended := [entry for delta in deltas for entry in reach.ended(delta)]:
                await connection.execute(insert(ended_reach).values(at=state.synced_at), ended)
        await write_state(connection, state)


def _check_set_aside(target: Path, files: Sequence[Path]) -> None:
    if target.resolve() in map(Path.resolve, files):
        raise Refusal(f"{target} is one of the files to sync. Set rows aside in another.")
    if target.exists() and not is_set_aside_file(target):
        raise Refusal(f"{target} already holds something else. Set rows aside in a new file.")


async def _record_sync(connection: AsyncConnection, state: State, changes: Changes) -> State:
    number, now = state.latest_sync + 1, time.time()
    entry = {"id": number, "at": now, "previous_at": state.synced_at, "summary": changes.summary}
    is_light = changes.only_gradebooks
    await connection.execute(insert(syncs).values(**entry, only_gradebooks=is_light))
    # Counted apart, or daily gradebooks would push the registrar's syncs out of reach.
    alike = syncs.c.only_gradebooks == is_light
    beyond = select(syncs.c.id).where(alike).order_by(syncs.c.id.desc()).offset(UNDO_LEVELS)
    if (forgotten := await connection.scalar(beyond.limit(1))) is not None:
        await connection.execute(delete(syncs).where(alike, syncs.c.id <= forgotten))
        for table in () if is_light else RECORD_TABLES:
            earlier = table.earlier
            await connection.execute(delete(earlier).where(earlier.c.replaced_by <= forgotten))
    state = state.revised(changes.tallies)
    origin = state.revision if number == 1 else state.origin
    synced_at = state.synced_at if is_light else now
    return replace(state, synced_at=synced_at, latest_sync=number, origin=origin, undoing="")


async def _write(
    connection: AsyncConnection, deltas: Sequence[Delta], number: int, progress: Progress
) -> None:
    total, done = sum(len(delta.written) for delta in deltas), 0

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        progress("Storing", done / total)

    for delta in deltas:
        table = delta.table
        await bulk_rows.add(connection, table.earlier, delta.replaced, {"replaced_by": number})
        await bulk_rows.remove(connection, table, delta.replaced)
        await bulk_rows.add(connection, table.live, delta.written, {"sync": number}, advance)
