"""What teachers and advisors share: students at risk, alerts on them, and the log of looks."""

import hashlib
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from bot.access.scope import Scope, local_day
from bot.published import documents
from engine.forecast.results import Forecast
from storage.accounts import privacy
from storage.alerts import follow_up
from storage.alerts.follow_up import Alert, State, StoredNote
from storage.messaging import outbox
from storage.messaging.outbox import Frequency, Preferences

__all__ = ["Case", "Enrolled", "Frequency", "Note", "Preferences", "Staff", "State"]

REDELIVERY_SECONDS = 10 * 60  # later than this, the same words are a new note


@dataclass(frozen=True)
class Enrolled:
    student_id: str
    name: str
    course_id: str
    term: str
    forecast: Forecast | None

    @property
    def risk(self) -> float:
        return self.forecast.fail_risk if self.forecast else 0


@dataclass(frozen=True)
class Case:
    """An alert on a student who is within the reader's reach now."""

    alert: Alert
    name: str
    forecast: Forecast | None
    grade: float | None


@dataclass(frozen=True)
class Note:
    day: str
    author: str
    text: str
    key: str
    is_own: bool


class Staff(ABC):
    role: str

    def __init__(self, scope: Scope, staff_id: str, name: str) -> None:
        self._scope, self._id = scope, staff_id
        self.name = name

    @property
    def staff_id(self) -> str:
        return self._id

    @abstractmethod
    async def names(self) -> dict[str, str]:
        """Of the students within reach, by id."""

    @abstractmethod
    async def enrolled(self) -> list[Enrolled]:
        """Current enrolments within reach."""

    @abstractmethod
    async def cases(self) -> list[Case]:
        """Open and closed, the highest risk first."""

    @abstractmethod
    async def move(self, case: Case, state: State) -> bool:
        """False where nobody is there to refer the student to."""

    @abstractmethod
    def _may_read(self, note: StoredNote) -> bool: ...

    async def notes(self, case: Case) -> list[Note]:
        scope, found = self._scope, []
        for note in filter(self._may_read, await follow_up.notes(scope.store, case.alert.id)):
            day, text = local_day(scope.settings, note.at), scope.cipher.decrypt(note.text)
            author = await staff_name(scope, note.role, note.staff_id)
            found.append(Note(day, author, text, _key(note), self._wrote(note)))
        return found

    async def add_note(self, case: Case, text: str) -> None:
        store, cipher = self._scope.store, self._scope.cipher
        recent = [n for n in await self._own_notes(case) if n.at > time.time() - REDELIVERY_SECONDS]
        if not recent or cipher.decrypt(recent[-1].text) != text:  # a message can be handled twice
            note = StoredNote(self.role, self._id, cipher.encrypt(text), time.time())
            await follow_up.add_note(store, case.alert.id, note)

    async def delete_note(self, case: Case, key: str) -> None:
        for note in await self._own_notes(case):
            if _key(note) == key:
                await follow_up.delete_note(self._scope.store, case.alert.id, note)

    async def looked_at(self, student_ids: Collection[str]) -> None:
        if not self._scope.logs_looks:
            return
        look = privacy.Look(self.role, self._id, local_day(self._scope.settings, time.time()))
        await privacy.record_looks(self._scope.store, look, student_ids)

    async def preferences(self) -> Preferences:
        return await outbox.preferences(self._scope.store, self.role, self._id)

    async def set_frequency(self, frequency: Frequency) -> None:
        await outbox.set_preferences(self._scope.store, self.role, self._id, frequency=frequency)

    async def set_quiet_hours(self, start: int | None, end: int | None) -> None:
        await outbox.set_preferences(
            self._scope.store, self.role, self._id, quiet_from=start, quiet_until=end
        )

    async def _own_notes(self, case: Case) -> list[StoredNote]:
        return list(filter(self._wrote, await follow_up.notes(self._scope.store, case.alert.id)))

    def _wrote(self, note: StoredNote) -> bool:
        return (note.role, note.staff_id) == (self.role, self._id)


def _key(note: StoredNote) -> str:
    """Never that of a later note, as a row's number or a place in the list could be."""
    return hashlib.sha256(note.text).hexdigest()[:10]


async def staff_name(scope: Scope, role: str, staff_id: str) -> str:
    get = scope.published.get
    found = await (
        get(documents.TEACHER, staff_id) if role == "teacher" else get(documents.ADVISOR, staff_id)
    )
    return found.name if found and found.name else staff_id


def cases_of(
    found: list[Alert],
    names: dict[str, str],
    enrolled: list[Enrolled],
    grades: Mapping[tuple[str, str, str], float | None],
) -> list[Case]:
    forecasts = {(e.student_id, e.course_id, e.term): e.forecast for e in enrolled}
    return [
        Case(a, names[a.student_id], forecasts.get(a.enrolment), grades.get(a.enrolment))
        for a in sorted(found, key=lambda alert: (-alert.fail_risk, alert.id))
    ]
