"""The numeric scale that every method works on."""

from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

Grades = TypeVar("Grades")

BANDS = "ABCDE"
FAIL_BAND = "E"


@dataclass(frozen=True)
class Scale:
    """High is always good here. Where the university's low is good, marks arrive mirrored."""

    low: float
    high: float
    pass_mark: float
    program_pass: dict[str, float] = field(default_factory=dict, hash=False)
    low_is_good: bool = False

    def of(self, program: str) -> "Scale":
        """As it holds for that programme's students."""
        pass_mark = self.program_pass.get(program, self.pass_mark)
        return Scale(self.low, self.high, pass_mark, low_is_good=self.low_is_good)

    def shown(self, grades: Grades) -> Grades:
        """A mark, or a column of them, from this scale to the university's own or back."""
        if not self.low_is_good:
            return grades
        return cast(Grades, round(self.low + self.high - cast(Any, grades), 9))

    def shown_range(self, one: float, other: float) -> list[float]:
        return sorted(map(self.shown, (one, other)))

    def shown_change(self, points: float) -> float:
        return 0 - points if self.low_is_good else points

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def band_floors(self) -> tuple[float, ...]:
        """Where A, B, C and D start: quarters of the passing range, so 90, 80, 70, 60 in 100."""
        quarter = (self.high - self.pass_mark) / 4
        return tuple(round(self.pass_mark + steps * quarter, 9) for steps in (3, 2, 1, 0))

    def band(self, grade: float) -> str:
        return BANDS[sum(grade < floor for floor in self.band_floors)]

    def clip(self, grade: float) -> float:
        return min(max(grade, self.low), self.high)
