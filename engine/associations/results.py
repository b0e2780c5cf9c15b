"""What course associations give back. Free of heavy imports, for the serving process."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Link:
    earlier: str
    later: str
    students: int
    correlation: float
    adjusted: float | None  # with general ability allowed for
    verdict: Literal["linked", "no_evidence"]
    official: bool  # the earlier course is a listed prerequisite, directly or through others
    through: str | None = None  # a third course that accounts for what would have been a link
    shrunk: float | None = None  # `adjusted`, discounted for luck: what to rank unlinked pairs by


def strongest_first(links: Iterable[Link]) -> list[Link]:
    return sorted(links, key=lambda link: -(link.adjusted or 0))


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
    leads_to: tuple[str, ...]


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
