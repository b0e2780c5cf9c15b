"""What anyone may know of a course: what it is about, and who teaches it when and where."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bot.published.cache import Kind
from engine.planning.timetable.meetings import Section
from storage.tables.records import ids_in


class Taught(NamedTuple):
    """One section of one component in one term."""

    section: Section
    teachers: tuple[str, ...] = ()  # staff ids
    room: str = ""  # the offering's; each meeting has its own too
    code: str = ""  # the course's other code that it is listed under, if any

    @property
    def labels(self) -> frozenset[str]:
        return ids_in(self.section.label)

    @property
    def rooms(self) -> tuple[str, ...]:
        named = [each.room for each in self.section.meetings] or self.room.split(";")
        return tuple(dict.fromkeys(filter(None, map(str.strip, named))))


class About(NamedTuple):
    description: str = ""
    department: str = ""


@dataclass(frozen=True)
class CourseFacts:
    about: About = field(default_factory=About)
    terms: dict[str, tuple[Taught, ...]] = field(default_factory=dict)  # all its runs, oldest first
    opens: tuple[str, ...] = ()  # the courses that ask for it, before or alongside
    weight: float = 1.0  # in averages: its credits, or the usual ones where they are unknown
    repeatable: bool = False
    is_unmarked: bool = False  # pass or fail: its latest passes carried no mark into averages


@dataclass(frozen=True)
class Directory:
    teachers: dict[str, str]  # names by staff id; the id where no name is known
    listed_terms: tuple[str, ...]  # those with offerings; of others, absence says nothing
    seasons: dict[str, str]  # by term: fall, spring, summer, winter, or a number or code
    breaks: tuple[str, ...] = ()  # terms that are not regular ones, such as summer's
    terms_with_parts: tuple[str, ...] = ()  # whose offerings tell lectures from labs and the like

    def name(self, staff_id: str) -> str:
        return self.teachers.get(staff_id, staff_id)


DIRECTORY = Kind("records", "directory", Directory)
ABOUT = Kind("records", "about", dict[str, About])  # of every course that has either
SECTIONS = Kind("records", "sections", dict[str, tuple[Taught, ...]])  # by term, then course
COURSE_FACTS = Kind("records", "course", CourseFacts)  # by course id
