"""The classes under way whose gradebooks a teacher may change."""

from collections import defaultdict

from bot.published import documents
from bot.published.cache import PublishedVersion
from bot.published.planning import CODES
from storage.database import Store
from storage.gradebooks.teaching import Taught, taught


async def classes_of(store: Store, published: PublishedVersion, teacher_id: str) -> list[Taught]:
    teacher = await published.get(documents.TEACHER, teacher_id)
    seats, codes = teacher.seats if teacher else (), await published.get(CODES) or {}
    students = defaultdict(set)
    for seat in seats:
        students[seat.term, seat.course_id].add(seat.student_id)
    under_way = dict.fromkeys(seat[:2] for seat in seats if seat.outcome == "in_progress")
    async with store.read() as connection:
        return [
            await taught(
                connection,
                term,
                [course, *(other for other, final in codes.items() if final == course)],
                students[term, course],
            )
            for term, course in under_way
        ]
