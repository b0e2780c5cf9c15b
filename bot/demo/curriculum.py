"""The programmes of the synthetic university, from courses.csv."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from bot.demo.design import Design

DEPARTMENTS = {
    "CS": ("Computer Science", "计算机科学"),
    "EC": ("Economics", "经济学"),
    "ME": ("Mechanical Engineering", "机械工程"),
}
SHARED_DEPARTMENTS = {"maths": ("Mathematics", "数学"), "writing": ("Humanities", "人文")}
SLOTS = tuple(
    f"{first} {hours}; {second} {hours}"
    for hours in (f"{hour:02}:00-{hour + 1:02}:30" for hour in range(8, 20, 2))
    for first, second in (("Mon", "Wed"), ("Tue", "Thu"))
)
# One for each slot, so that two labs clash only where their lectures do.
LAB_SLOTS = tuple(f"Fri {hour:02}:00-{hour:02}:50" for hour in range(8, 8 + len(SLOTS)))
ELECTIVE_SLOTS = (5, 6, 7, 8, 9, 10, 11, 5, 6, 1, 7, 8, 4)
EFFECT_OF_KIND = {"helpful": 1.0, "harmful": -1.0}


@dataclass(frozen=True)
class Course:
    course_id: str
    title: str
    shared: bool  # by all programmes
    category: str
    term: int  # of study, from 0; for an elective the earliest
    seasons: tuple[int, ...]  # 0 or 1
    subject: str
    credits: int
    prerequisites: str
    builds_on: str  # the course whose result truly carries into this one
    kind: str  # of elective
    effect: float
    slot: int
    department: str
    description: str
    has_lab: bool


@dataclass(frozen=True)
class Program:
    code: str
    name: str
    courses: tuple[Course, ...]


def programs(design: Design) -> list[Program]:
    """Past the third, programmes repeat on further campuses with courses of their own."""
    described = {row["course_id"]: row for row in _rows("descriptions.csv")}
    rows = [row | described[row["course_id"]] for row in _rows("courses.csv")]
    return [_program(number, rows, design) for number in range(design.programs)]


def _rows(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _program(number: int, rows: list[dict[str, str]], design: Design) -> Program:
    campus, position = divmod(number, len(DEPARTMENTS))
    department = list(DEPARTMENTS)[position]
    letter = chr(ord("A") + campus) if campus else ""
    suffix = letter and (f"（{letter}校区）" if design.chinese else f" (Campus {letter})")

    def recode(text: str) -> str:
        return re.sub(rf"\b{department}(?=\d)", department + letter, text)

    courses: list[Course] = []
    for row in rows:
        if row["department"] not in ("", department):
            continue
        title = row["chinese" if design.chinese else "title"]
        owner = DEPARTMENTS.get(row["department"]) or SHARED_DEPARTMENTS[row["subject"]]
        courses.append(
            Course(
                course_id=recode(row["course_id"]),
                title=title + suffix if row["department"] else title,
                shared=not row["department"],
                category=row["category"],
                term=int(row["term"]),
                seasons=_seasons(row),
                subject=row["subject"],
                credits=int(row["credits"]),
                prerequisites=recode(row["prerequisites"]),
                builds_on=recode(row["builds_on"]),
                kind=row["kind"],
                effect=design.effect * EFFECT_OF_KIND.get(row["kind"], 0.0) or 0.0,
                slot=_slot(row, courses),
                department=owner[design.chinese],
                description=row["chinese_description" if design.chinese else "description"],
                has_lab=bool(row["lab"]),
            )
        )
    name = DEPARTMENTS[department][design.chinese] + suffix
    return Program(department + letter, name, tuple(courses))


def _seasons(row: dict[str, str]) -> tuple[int, ...]:
    if row["category"] != "elective":
        return (int(row["term"]) % 2,)
    return (int(row["season"]) - 1,) if row["season"] else (0, 1)


def _slot(row: dict[str, str], earlier: list[Course]) -> int:
    """A term's required courses never clash; electives clash with some and with each other."""
    if row["category"] == "elective":
        number = sum(course.category == "elective" for course in earlier)
        return ELECTIVE_SLOTS[number % len(ELECTIVE_SLOTS)]
    term = int(row["term"])
    return term // 2 + sum(course.term == term for course in earlier)
