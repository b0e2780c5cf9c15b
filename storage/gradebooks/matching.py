"""Who a gradebook's rows are about, and whose class they make. Names are never matched."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from storage.gradebooks.classes import Roll, sections_of
from storage.gradebooks.versions import Course

LONGEST_ID = 16  # of those with leading zeros
NEAR = 0.05  # of a file's students: a class that fits it no worse than by this is as likely


class Person(NamedTuple):
    """As a file has them."""

    student_id: str
    login: str
    email: str
    name: str

    def __str__(self) -> str:
        return " ".join(filter(None, (self.name, self.student_id or self.login or self.email)))


class Directory:
    """Of students by id, login and email. What two of them share finds neither."""

    def __init__(self, accounts: Iterable[tuple[str, ...]]) -> None:
        self._ids: set[str] = set()
        self._known: dict[str, set[str]] = defaultdict(set)
        for student_id, *others in accounts:
            self._ids.add(student_id)
            for text in filter(None, (student_id, *others)):
                self._known[_key(text)].add(student_id)

    def find(self, person: Person) -> str:
        if person.student_id in self._ids:
            return person.student_id
        found = (self._known.get(_key(text), ()) for text in person[:3] if text)
        return next((min(each) for each in found if len(each) == 1), "")


def spellings(text: str) -> set[str]:
    """The ids that it may stand for."""
    padded = (_key(text).zfill(width) for width in range(LONGEST_ID + 1) if text.isdecimal())
    return {text, text.upper(), text.lower(), *padded}


def _key(text: str) -> str:
    """A spreadsheet drops an id's leading zeros."""
    return text.lstrip("0") if text.isdecimal() else text.casefold()


@dataclass(frozen=True)
class Fit:
    course: Course
    sections: Roll  # of the file's students who are in the course
    unlisted: Sequence[str]  # in those sections, but not in the file
    others: int  # in the file, but not in the course

    @property
    def misfits(self) -> int:
        return len(self.unlisted) + self.others

    @property
    def fills_class(self) -> bool:
        return len(self.sections) > len(self.unlisted)

    @property
    def fills_file(self) -> bool:
        return len(self.sections) > self.others


def fits(students: Collection[str], people: int, enrolled: Mapping[Course, Roll]) -> list[Fit]:
    """`students` are those found among the file's `people`."""
    found = []
    for course, roll in enrolled.items():
        if sections := sections_of([each for each in students if each in roll], roll):
            own = set(sections.values())
            unlisted = [s for s, section in roll.items() if section in own and s not in sections]
            found.append(Fit(course, sections, unlisted, people - len(sections)))
    return sorted(found, key=lambda fit: (fit.misfits, fit.course))


def likeliest(candidates: Sequence[Fit], hints: str) -> list[Fit]:
    """Those that fit about as well as the best, or else the ones whose code the file names."""
    candidates = [fit for fit in candidates if _is_named(fit.course[1], hints)] or candidates
    if not candidates:
        return []
    best = candidates[0]
    margin = max(1, NEAR * (len(best.sections) + best.others))
    return [fit for fit in candidates if fit.misfits <= best.misfits + margin]


def _is_named(code: str, hints: str) -> bool:
    pieces = re.findall(r"[^\W\d_]+|\d+", code)
    loosely = r"[\W_]?".join(map(re.escape, pieces))
    return len(pieces) > 1 and bool(
        re.search(rf"(?<![a-z]){loosely}(?![a-z\d])", hints, re.IGNORECASE)
    )
