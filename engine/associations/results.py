"""What course associations give back. Free of heavy imports, for the serving process."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from engine.associations.prerequisites import required_before
from engine.small_groups import MIN_GROUP


@dataclass(frozen=True)
class Link:
    earlier: str
    later: str
    students: int
    correlation: float
    adjusted: float | None  # with general ability allowed for
    verdict: Literal["linked", "no_evidence"]
    through: str | None = None  # a third course that accounts for what would have been a link
    shrunk: float | None = None  # `adjusted`, discounted for luck: what to rank unlinked pairs by
    too_low: bool = False  # to be a link, however many students there were

    @property
    def showable(self) -> bool:
        return self.students >= MIN_GROUP

    def other(self, course_id: str) -> str:
        return self.later if self.earlier == course_id else self.earlier


def strongest_first(links: Iterable[Link]) -> list[Link]:
    return sorted(links, key=lambda link: -(link.adjusted or 0))


def clearest_first(links: Iterable[Link]) -> list[Link]:
    """Links by strength, then the other pairs by what is left of them once luck is discounted."""

    def place(link: Link) -> tuple[bool, float]:
        is_linked = link.verdict == "linked"
        return not is_linked, -((link.adjusted if is_linked else link.shrunk) or 0)

    return sorted(links, key=place)


@dataclass(frozen=True)
class Rule:
    """Of `students` with the antecedent's bands who later took the course, `hits` got `band`."""

    antecedent: tuple[tuple[str, str], ...]  # course id and band
    course_id: str
    band: str
    students: int
    hits: int
    support: float
    confidence: float
    lift: float
    showable: bool  # no group under the minimum follows from its counts, even by subtraction

    @property
    def courses(self) -> set[str]:
        return {self.course_id, *dict(self.antecedent)}


@dataclass(frozen=True)
class OrderEffect:
    """Whether students did better in `second` when they had taken `first` before it."""

    first: str
    second: str
    in_order: int
    otherwise: int
    gain: float
    mattered: bool


@dataclass(frozen=True)
class CourseGroup:
    name: str  # from its courses' titles
    courses: tuple[str, ...]  # most typical first


@dataclass(frozen=True)
class Bottleneck:
    course_id: str
    fail_rate: float
    leads_to: tuple[str, ...]  # by a link


@dataclass(frozen=True)
class Associations:
    """One programme's."""

    program: str
    links: tuple[Link, ...]
    rules: tuple[Rule, ...]
    order_effects: tuple[OrderEffect, ...]
    groups: tuple[CourseGroup, ...]
    bottlenecks: tuple[Bottleneck, ...]
    courses: tuple[str, ...]  # the heat map's axis, ordered by group
    correlations: tuple[tuple[float | None, ...], ...]  # None for a pair with too few students
    usual_terms: dict[str, int]
    prerequisites: dict[str, tuple[str, ...]] = field(default_factory=dict)  # as listed

    def listing(self, course_id: str) -> list[str]:
        """The courses that list it as a prerequisite."""
        return [later for later, listed in self.prerequisites.items() if course_id in listed]

    def required_through(self, earlier: str, later: str) -> str | None:
        """The listed prerequisite of `later` that is, or that requires, `earlier`."""
        return required_before(self.prerequisites, later).get(earlier)

    def requirement(self, earlier: str, later: str) -> Literal["listed", "indirect", "none"]:
        through = self.required_through(earlier, later)
        return "none" if through is None else "listed" if through == earlier else "indirect"
