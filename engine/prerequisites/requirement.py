"""A course's prerequisites, co-requisites and exclusions, as one tree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeVar

T = TypeVar("T")

Kind = Literal[
    "all",  # every part; with none it asks for nothing
    "some",  # `count` of the parts; `text` is the wildcard that they come from, if any
    "course",  # a pass in `course`
    "credits",  # `count` credits, from the parts if there are any, each worth its own `count`
    "not",  # the course is closed to those who meet the part
    "advice",  # the part is only recommended
    "scoped",  # the part binds only the students whom `text` describes
    "condition",  # `text` is understood, but records do not show it
    "unlisted",  # `text` is a course code or wildcard that no export has
    "ambiguous",  # the parts are rival readings of `text`
    "unread",  # `text` was not understood, from `stuck_at` on
]


@dataclass(frozen=True)
class Requirement:
    kind: Kind = "all"
    parts: tuple["Requirement", ...] = ()
    count: float = 0
    course: str = ""
    grade: str = ""  # the least grade, as written
    mark: float | None = None  # that grade on the engine's scale; None if the scale lacks it
    concurrent: bool = False  # it may be taken in the same term
    text: str = ""
    stuck_at: str = ""

    def walk(self) -> Iterator["Requirement"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def courses(self) -> tuple[str, ...]:
        """Those that help to meet it, taken earlier or alongside."""
        parts = () if self.kind in ("not", "advice") else self.parts
        return (self.course,) if self.kind == "course" else distinct(p.courses for p in parts)

    @property
    def prerequisites(self) -> tuple[str, ...]:
        """The courses that count only if taken earlier: none concurrent, excluded or advised."""
        if self.kind == "course":
            return () if self.concurrent else (self.course,)
        parts = () if self.kind in ("not", "advice") else self.parts
        return distinct(part.prerequisites for part in parts)


def parts_of(need: Requirement | None) -> tuple[Requirement, ...]:
    """Each thing that it asks for."""
    if need is None:
        return ()
    return need.parts if need.kind == "all" else (need,)


def all_of(parts: Iterable[Requirement]) -> Requirement:
    flat = distinct(map(parts_of, parts))
    return flat[0] if len(flat) == 1 else Requirement("all", flat)


def any_of(parts: Iterable[Requirement]) -> Requirement:
    flat = distinct(
        part.parts if (part.kind, part.count, part.text) == ("some", 1, "") else (part,)
        for part in parts
    )
    return flat[0] if len(flat) == 1 else Requirement("some", flat, 1)


def one_reading(readings: Iterable[Requirement], text: str) -> Requirement:
    rivals = distinct(each.parts if each.kind == "ambiguous" else (each,) for each in readings)
    return rivals[0] if len(rivals) == 1 else Requirement("ambiguous", rivals, text=text)


def distinct(groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(each for group in groups for each in group))
