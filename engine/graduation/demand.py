"""The seats that a programme's plans take in the coming term. Free of heavy imports."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from engine.small_groups import MIN_GROUP

MOST_PLANS = 400
STEP = 5  # so that one student's late grade seldom shows in a count


@dataclass(frozen=True)
class Demand:
    seats: dict[str, int]  # the most first; small groups are left out
    sample: int = 0  # plans, where they are not everyone's


def sampled(students: Sequence[str]) -> list[str]:
    """Evenly spaced, so that students listed by stage are represented in proportion."""
    count = min(len(students), MOST_PLANS)
    return [students[(2 * place + 1) * len(students) // (2 * count)] for place in range(count)]


def demand_of(first_terms: Sequence[Sequence[str]], students: int) -> Demand | None:
    """From the coming term's courses of each of the `sampled` students."""
    if sum(map(bool, first_terms)) < MIN_GROUP:
        return None
    counts = Counter(course for term in first_terms for course in term)
    seats = {course: count * students / len(first_terms) for course, count in counts.items()}
    shown = {
        course: STEP * round(each / STEP) for course, each in seats.items() if each >= MIN_GROUP
    }
    ranked = dict(sorted(shown.items(), key=lambda each: (-each[1], each[0])))
    return Demand(ranked, len(first_terms) if len(first_terms) < students else 0)
