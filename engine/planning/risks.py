"""What a student's chances of failing mean for their plan. Pure Python."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.planning.documents import Offer, StudentPosition
from engine.planning.results import Trouble

PROBABLE = 0.5
SEVERAL = 2  # one bad course is no sign of failing as a whole
MOST = 0.5


@dataclass(frozen=True)
class Risks:
    of: Callable[[str], float | None] = lambda course_id: None  # under way or not
    worrying: float = PROBABLE
    predicts: bool = True  # False for a student who has switched forecasts off

    def is_probable(self, course_id: str) -> bool:
        return (self.of(course_id) or 0) >= PROBABLE

    def is_worrying(self, course_id: str) -> bool:
        return (self.of(course_id) or 0) >= min(self.worrying, PROBABLE)


def troubles(offer: Offer, student: StudentPosition, risks: Risks) -> tuple[Trouble, ...]:
    """The signs that a student is failing, and so should carry no more than is usual."""

    def credits(courses: tuple[str, ...]) -> float:
        return sum(offer.courses[course].credits for course in courses)

    def is_much(courses: tuple[str, ...], whole: float) -> bool:
        return len(courses) >= SEVERAL and credits(courses) >= MOST * whole

    signs: dict[Trouble, bool] = {
        "last_term": is_much(student.last_failed, student.last_credits),
        "this_term": is_much(
            tuple(filter(risks.is_probable, student.current)), credits(student.current)
        ),
        "retakes": is_much(student.retakes, student.usual_load),
    }
    return tuple(sign for sign, shows in signs.items() if shows)
