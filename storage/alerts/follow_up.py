"""Alerts and their notes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from sqlalchemy import ColumnElement, delete, exists, insert, select, update

from storage.database import Store
from storage.messaging import outbox
from storage.tables.accounts import opt_outs
from storage.tables.alerts import alert_notes, alerts

State = Literal["new", "contacted", "referred", "dismissed", "resolved"]
OPEN_STATES = ("new", "contacted", "referred")


class Overruled(TypedDict):
    """A person's closing of an alert, which holds again once the risk is back `below` this."""

    follow_up: State
    announced_risk: float
    below: float


@dataclass(frozen=True)
class Alert:
    """One for each enrolment, shared by its teachers and the student's advisors."""

    id: int
    student_id: str
    course_id: str
    term: str
    fail_risk: float = 0
    announced_risk: float = 0
    follow_up: State = "new"  # what people have done
    ending: str | None = None  # what the records say: the outcome, dropped or eased
    teachers: list[str] = field(default_factory=list)  # who have been given it
    advisors_told: list[str] = field(default_factory=list)  # of a risk in several courses
    referred_to: list[str] = field(default_factory=list)
    overruled: Overruled | None = None

    @property
    def enrolment(self) -> tuple[str, str, str]:
        return self.student_id, self.course_id, self.term

    @property
    def state(self) -> State:
        """Only a person closes a referral."""
        return "resolved" if self.ending and self.follow_up != "referred" else self.follow_up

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
    found = await _find(store, alerts.c.follow_up.in_(OPEN_STATES))
    return [alert for alert in found if alert.is_open]


async def about(store: Store, student_ids: Collection[str]) -> list[Alert]:
    ids, found = list(student_ids), []
    for start in range(0, len(ids), 5000):
        found += await _find(store, alerts.c.student_id.in_(ids[start : start + 5000]))
    return found


async def move(store: Store, alert: Alert, state: State, tell: Sequence[outbox.Entry] = ()) -> None:
    """Moving to the state that it is already in tells nobody a second time."""
    change = (
        update(alerts)
        .where(alerts.c.id == alert.id, alerts.c.follow_up != state)
        .values(follow_up=state, overruled=None)
    )
    if state == "new":
        change = change.values(referred_to=[])
    elif state == "referred" and tell:
        change = change.values(referred_to=[entry.person_id for entry in tell])
    async with store.write() as connection:
        if (await connection.execute(change)).rowcount:
            await outbox.queue(store, connection, tell)


async def add_note(store: Store, alert_id: int, note: StoredNote) -> None:
    async with store.write() as connection:
        if await connection.scalar(select(exists().where(alerts.c.id == alert_id))):
            await connection.execute(insert(alert_notes).values(alert_id=alert_id, **vars(note)))


async def delete_note(store: Store, alert_id: int, note: StoredNote) -> None:
    that = (alert_notes.c.alert_id == alert_id) & (alert_notes.c.text == note.text)
    async with store.write() as connection:
        await connection.execute(delete(alert_notes).where(that))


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
    """Nobody sees those of a student who has switched forecasts off."""
    shown = alerts.c.student_id.not_in(select(opt_outs.c.student_id))
    query = select(alerts).where(shown, *conditions)
    query = query.order_by(alerts.c.fail_risk.desc(), alerts.c.id)
    async with store.read() as connection:
        return [Alert(*row) for row in await connection.execute(query)]
