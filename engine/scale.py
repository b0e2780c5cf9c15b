"""The numeric scale that every method works on."""

from dataclasses import dataclass, field

BANDS = "ABCDE"
FAIL_BAND = "E"


@dataclass(frozen=True)
class Scale:
    """High is always good here: a scale where low is good is mirrored before it arrives."""

    low: float
    high: float
    pass_mark: float
    program_pass: dict[str, float] = field(default_factory=dict, hash=False)

    def of(self, program: str) -> "Scale":
        """As it holds for that programme's students."""
        return Scale(self.low, self.high, self.program_pass.get(program, self.pass_mark))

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
