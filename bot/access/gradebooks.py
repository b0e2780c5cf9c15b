"""A teacher's gradebooks: those of their own sections, and what they ask to change in them."""

import logging
from collections.abc import Sequence

from sqlalchemy import select

from bot.access.scope import Scope, local_time
from bot.messages import SentFile
from bot.published.teaching import classes_of
from bot.sync.schedule import carry_out_changes
from storage.gradebooks import changes, uploads
from storage.gradebooks.changes import Change, State, Stored
from storage.gradebooks.teaching import Taught, books_of
from storage.gradebooks.uploads import Job, Reading, Unread
from storage.gradebooks.versions import Book
from storage.importing.options import Importing
from storage.tables.gradebooks import EXCUSED, SEPARATOR, SUBMITTED
from storage.tables.records import students

__all__ = [
    "EXCUSED", "SEPARATOR", "SUBMITTED", "Book", "Change", "Gradebooks", "State", "Taught",
    "Unread", "uploads",
]  # fmt: skip

log = logging.getLogger(__name__)


class Gradebooks:
    def __init__(self, scope: Scope, teacher_id: str) -> None:
        self._scope, self._store, self.teacher_id = scope, scope.store, teacher_id

    async def classes(self) -> list[Taught]:
        return await classes_of(self._store, self._scope.published, self.teacher_id)

    async def changes(self) -> list[Stored]:
        return await changes.of_teacher(self._store, self.teacher_id)

    def moment(self, at: float) -> str:
        return f"{local_time(self._scope.settings, at):%Y-%m-%d %H:%M}"

    async def read(self, file: SentFile, classes: Sequence[Taught]) -> Unread | list[Reading]:
        """Its readings become the teacher's drafts. A file that cannot be read leaves none."""
        await self.discard()
        if (file.size or 0) > uploads.MAX_BYTES:
            return Unread("too_large")
        if (content := await file.fetch(uploads.MAX_BYTES + 1)) is None:
            return Unread("not_fetched")
        job = await self._job(classes)
        async with self._scope.turns.reading:
            found = await uploads.read_upload(file.name, content, job)
        if not isinstance(found, Unread):
            await changes.draft(self._store, self.teacher_id, [(r.change, r.scores) for r in found])
        return found

    async def books_of(self, change: Change, own: Taught) -> list[Book]:
        async with self._store.read() as connection:
            return await books_of(connection, change, own)

    async def draft(self, change: Change) -> None:
        await changes.draft(self._store, self.teacher_id, [(change, ())])

    async def amend(self, change: Change) -> None:
        await changes.amend(self._store, change)

    async def discard(self) -> None:
        await changes.discard(self._store, self.teacher_id)

    async def confirm(self, change: Change) -> State:
        """It stays waiting while a sync runs, which carries it out before it ends."""
        await changes.confirm(self._store, self.teacher_id, change.id)
        async with self._scope.turns.applying:
            if await self._state(change) == "waiting" and (
                failure := await carry_out_changes(self._scope.settings, self._store)
            ):
                log.error("A teacher's gradebook could not be published: %s", failure)
                return "waiting"
        return await self._state(change)

    async def _state(self, change: Change) -> State:
        return next((s.state for s in await self.changes() if s.change.id == change.id), "refused")

    async def _job(self, classes: Sequence[Taught]) -> Job:
        own = {student: (student, "", "") for each in classes for student in each.roll}
        query = select(*students.live.c["student_id", "login", "email"])
        async with self._store.read() as connection:
            found = await connection.execute(query.where(students.live.c.student_id.in_(own)))
        own |= {student: (student, login, email) for student, login, email in found}
        exports = self._scope.settings.exports
        importing = Importing(
            kinds={"*": "coursework"},
            terms=exports.terms,
            date_order=exports.date_order,
            max_unpacked_mb=uploads.MAX_UNPACKED_MEGABYTES,
            max_rows=uploads.MAX_SCORES,
        )
        return Job(importing, [(c.term, c.course_id, c.roll) for c in classes], [*own.values()])
