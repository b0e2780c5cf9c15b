"""Alerts and their notes."""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, exists, insert, select, update

from storage import outbox
from storage.database import Store
from storage.tables.alerts import alert_notes, alerts

State = Literal["new", "contacted", "referred", "dismissed", "resolved"]
OPEN_STATES = ("new", "contacted", "referred")


@dataclass(frozen=True)
class Alert:
    id: int
    teacher_id: str  # "" for one that only the student's advisor holds
    student_id: str
    course_id: str
    term: str
    fail_risk: float
    announced_risk: float  # 0 until it has been announced
    state: State
    ending: str | None  # the enrolment's outcome, or dropped, eased, or closed (by a person)
    changed_at: float

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_STATES


@dataclass(frozen=True)
class StoredNote:
    role: str
    staff_id: str
    text: bytes
    at: float


async def open_alerts(store: Store) -> list[Alert]:
    """Those that a teacher holds."""
    return await _find(store, alerts.c.state.in_(OPEN_STATES), alerts.c.teacher_id != "")


async def of_teacher(store: Store, teacher_id: str) -> list[Alert]:
    return await _find(store, alerts.c.teacher_id == teacher_id)


async def about(store: Store, student_ids: Collection[str]) -> list[Alert]:
    ids, found = list(student_ids), []
    for start in range(0, len(ids), 5000):
        found += await _find(store, alerts.c.student_id.in_(ids[start : start + 5000]))
    return found


async def move(store: Store, alert: Alert, state: State, tell: Iterable[outbox.Entry] = ()) -> None:
    """Moving to the state that it is already in tells nobody a second time."""
    ending = "closed" if state not in OPEN_STATES else None
    change = (
        update(alerts)
        .where(alerts.c.id == alert.id, alerts.c.state != state)
        .values(state=state, ending=ending, changed_at=time.time())
    )
    async with store.write() as connection:
        if (await connection.execute(change)).rowcount:
            await outbox.queue(store, connection, tell)


async def add_note(store: Store, alert_id: int, note: StoredNote) -> None:
    async with store.write() as connection:
        if await connection.scalar(select(exists().where(alerts.c.id == alert_id))):
            await connection.execute(insert(alert_notes).values(alert_id=alert_id, **vars(note)))


async def notes(store: Store, alert_id: int) -> list[StoredNote]:
    columns = alert_notes.c
    query = (
        select(columns.role, columns.staff_id, columns.text, columns.at)
        .where(columns.alert_id == alert_id)
        .order_by(columns.id)
    )
    async with store.read() as connection:
        return [StoredNote(*row) for row in await connection.execute(query)]


async def _find(store: Store, *conditions: ColumnElement[bool]) -> list[Alert]:
    query = select(alerts).where(*conditions).order_by(alerts.c.fail_risk.desc(), alerts.c.id)
    async with store.read() as connection:
        return [Alert(*row) for row in await connection.execute(query)]
