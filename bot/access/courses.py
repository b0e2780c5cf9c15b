"""What every role may read about courses. Nothing here concerns a student."""

from bot.access.scope import Scope
from bot.published import courses, planning
from bot.published.courses import About, CourseFacts, Directory, Taught
from engine.planning.documents import Offer


class Courses:
    def __init__(self, scope: Scope) -> None:
        self._get = scope.published.get

    async def directory(self) -> Directory:
        return await self._get(courses.DIRECTORY) or Directory({}, (), {})

    async def facts(self, course_id: str) -> CourseFacts:
        return await self._get(courses.COURSE_FACTS, course_id) or CourseFacts()

    async def about(self) -> dict[str, About]:
        return await self._get(courses.ABOUT) or {}

    async def sections_in(self, term: str) -> dict[str, tuple[Taught, ...]]:
        return await self._get(courses.SECTIONS, term) or {}

    async def offer(self) -> Offer:
        return await self._get(planning.OFFER) or Offer({})
