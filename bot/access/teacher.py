"""A teacher reaches the students of their own sections, for that course only."""

from dataclasses import replace

from bot.access.gradebooks import Gradebooks
from bot.access.scope import Scope
from bot.access.staff import Case, Enrolled, Staff, cases_of
from bot.published import documents
from bot.published.coursework import forecasts_of
from bot.published.documents import TeacherRecord
from engine.forecast.results import OF_THE_WORK, Forecast, Reason
from storage.accounts import privacy
from storage.alerts import follow_up
from storage.alerts.follow_up import State, StoredNote
from storage.messaging.outbox import Entry


class Teacher(Staff):
    role = "teacher"

    def __init__(self, scope: Scope, record: TeacherRecord) -> None:
        super().__init__(scope, record.staff_id, record.name)
        self.seats = record.seats
        self.gradebooks = Gradebooks(scope, record.staff_id)

    async def names(self) -> dict[str, str]:
        return {seat.student_id: seat.name for seat in self.seats}

    async def enrolled(self) -> list[Enrolled]:
        begun = self._scope.catalogue.has_begun
        seats = [s for s in self.seats if s.outcome == "in_progress" and begun(s.term)]
        ids = {seat.student_id for seat in seats} - await privacy.opted_out(self._scope.store)
        forecasts = await forecasts_of(self._scope.published, ids, "staff")
        return [
            Enrolled(
                s.student_id,
                s.name,
                s.course_id,
                s.term,
                _without_other_marks(forecasts.get((s.student_id, s.course_id, s.term))),
            )
            for s in seats
        ]

    async def cases(self) -> list[Case]:
        grades = {(seat.student_id, seat.course_id, seat.term): seat.grade for seat in self.seats}
        names = await self.names()
        own = [a for a in await follow_up.about(self._scope.store, names) if self._id in a.teachers]
        found = [a for a in own if a.enrolment in grades]
        return cases_of(found, names, await self.enrolled(), grades)

    async def move(self, case: Case, state: State) -> bool:
        tell = []
        if state == "referred":
            student = await self._scope.published.get(documents.STUDENT, case.alert.student_id)
            if student is None or not student.advisors:
                return False
            tell = [Entry("advisor", id_, "referred", case.alert.id) for id_ in student.advisors]
        elif case.alert.state == "referred":
            tell = [
                Entry("advisor", id_, "recalled", case.alert.id) for id_ in case.alert.referred_to
            ]
        await follow_up.move(self._scope.store, case.alert, state, tell)
        return True

    def _may_read(self, note: StoredNote) -> bool:
        # An advisor's note may speak of other courses.
        return note.role == "teacher"


def _without_other_marks(forecast: Forecast | None) -> Forecast | None:
    if forecast is None:
        return None
    general = tuple(
        r if r.kind in ("load", *OF_THE_WORK) else Reason(r.kind, r.shift) for r in forecast.reasons
    )
    return replace(forecast, reasons=general, revise=None)
