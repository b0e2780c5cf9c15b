"""The size and the forces of a synthetic university."""

from dataclasses import dataclass

PASS_MARK = 60
STUDY_TERMS = 8
CLASS_SIZE = 40
CURRENT_YEAR = 2026


@dataclass(frozen=True)
class Design:
    """Marks are percentages. The newest cohort has just begun the current term."""

    programs: int = 3
    students: int = 480  # in each programme, over all cohorts
    cohorts: int = 6
    effect: float = 3.0  # a helpful elective's points on each later core course; 0 for none
    selection: float = 1.0  # how strongly ability, grades, leniency and fashion steer choices
    link: float = 0.5  # how much of a course's own result carries into one that builds on it
    aptitude: float = 3.0  # the spread of subject aptitudes, in points
    chinese: bool = False

    @property
    def now(self) -> int:
        """The current term, counted from the first cohort's first."""
        return 2 * (self.cohorts - 1)

    @property
    def classes(self) -> int:
        return max(1, round(self.students / self.cohorts / CLASS_SIZE))

    def year(self, cohort: int) -> int:
        return CURRENT_YEAR - self.cohorts + 1 + cohort

    def term(self, order: int) -> str:
        return f"{self.year(order // 2)}-{order % 2 + 1}"


DEMO = Design()
TINY = Design(programs=1, students=100, cohorts=5)
STUDY = Design(students=1300, cohorts=7)
LARGE = Design(programs=30, students=1334, cohorts=9)
