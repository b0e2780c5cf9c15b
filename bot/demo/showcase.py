"""The demo's folder, and the people whom a newcomer can try it as."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from bot.demo.design import CURRENT_YEAR, PASS_MARK
from bot.demo.university import SyntheticUniversity

CONFIG = """\
# Every person and grade in this folder is synthetic.

[university]
name = "{name}"
synthetic = true
language = "{language}"

[grading]
scale = "percent"

[sources]
paths = ["exports"]
"""


@dataclass(frozen=True)
class DemoPerson:
    part: str  # student, first_year, teacher or advisor
    role: str
    person_id: str
    name: str


def write_demo(university: SyntheticUniversity, folder: Path) -> Path:
    """Writes the exports and a config that names them, and returns the config's path."""
    university.write(folder / "exports")
    chinese = university.design.chinese
    config = folder / "config.toml"
    text = CONFIG.format(
        name="示例大学" if chinese else "Example University",
        language="zh-Hans" if chinese else "en",
    )
    config.write_text(text, encoding="utf-8")
    return config


def pick_people(university: SyntheticUniversity) -> tuple[DemoPerson, ...]:
    """A third-year with one shaky course, a first-year, and the former's teacher and advisor."""
    students = university.students.set_index("student_id")
    students = students[students["program"] == students["program"].iloc[0]]
    seats = university.roster.merge(university.truth.current).join(
        students["cohort"], on="student_id", how="inner"
    )
    shaky = _shaky_seat(seats[seats["cohort"] == str(CURRENT_YEAR - 2)], university.grades)
    student, teacher = shaky["student_id"], shaky["teacher_id"]
    first_year = students.index[students["cohort"] == str(CURRENT_YEAR)][0]
    advisor = students.at[student, "advisor_id"]
    names = pd.concat([students["name"], university.staff.set_index("staff_id")["name"]])
    return (
        DemoPerson("student", "student", student, names[student]),
        DemoPerson("first_year", "student", first_year, names[first_year]),
        DemoPerson("teacher", "teacher", teacher, names[teacher]),
        DemoPerson("advisor", "advisor", advisor, names[advisor]),
    )


def _shaky_seat(seats: pd.DataFrame, grades: pd.DataFrame) -> pd.Series:
    """The core seat nearest to the pass mark whose student has otherwise done well enough."""
    past = grades[grades["student_id"].isin(seats["student_id"]) & (grades["category"] == "core")]
    marks = pd.to_numeric(past["grade"], errors="coerce").groupby(past["student_id"])
    ranked = seats[seats["category"] == "core"].sort_values("expected")
    weakest = ranked.drop_duplicates("student_id").set_index("student_id", drop=False)
    load = ranked.groupby("student_id").size()
    misfit = (
        (weakest["expected"] - PASS_MARK).abs()
        + (marks.mean() - PASS_MARK - 8).abs()
        + 3 * (load - load.min())
    )
    return weakest.loc[misfit.idxmin()]
