"""The synthetic university's degree requirements, its minor, and its exceptions."""

from collections.abc import Iterator

import pandas as pd

from bot.demo.curriculum import Course, Program, programs
from bot.demo.design import CURRENT_YEAR, PASS_MARK, Design

COLUMNS = ["program", "requirement", "needs", "courses", "part_of", "shares"]
ELECTIVE_CREDITS = 14
MINOR_EVERY = 8  # students
CHINESE = {
    "Total": "总学分",
    "Average": "平均成绩",
    "Core": "专业必修",
    "General education": "通识必修",
    "Electives": "专业选修",
    "Survey courses": "概论类课程",
    "Specialisation": "专业方向",
    "English test": "英语水平测试",
    "Applied Mathematics (minor)": "应用数学（辅修）",
    "Foundations": "数学基础",
    "Further mathematics": "数学进阶",
    "Theory": "理论方向",
    "Practice": "应用方向",
}


def _name(english: str, design: Design) -> str:
    return CHINESE[english] if design.chinese and english else english


def requirements(design: Design) -> pd.DataFrame:
    taught = programs(design)
    rows = [(program.name, *row) for program in taught for row in _major(program)]
    maths = [
        course for program in taught for course in program.courses if course.subject == "maths"
    ]
    minor = _name("Applied Mathematics (minor)", design)
    rows += [
        (minor, "Foundations", "all", _codes([c for c in maths if c.shared]), "", ""),
        (
            minor,
            "Further mathematics",
            "8 credits",
            _codes([c for c in maths if c.kind][:100]),
            "",
            "",
        ),
    ]
    frame = pd.DataFrame(rows, columns=COLUMNS)
    if design.chinese:
        names = ["requirement", "part_of", "shares"]
        frame[names] = frame[names].replace(CHINESE)
    return frame


def _major(program: Program) -> Iterator[tuple[str, str, str, str, str]]:
    required = [course for course in program.courses if course.category != "elective"]
    electives = [course for course in program.courses if course.category == "elective"]
    total = sum(course.credits for course in required) + ELECTIVE_CREDITS + 2
    theory = [course for course in electives if course.subject in ("maths", "writing")]
    yield "Total", f"{total} credits", "*", "", "*"
    yield "Average", f"average {PASS_MARK:g}", "*", "", ""
    yield "Core", "all", _codes([c for c in required if c.category == "core"]), "", ""
    yield "General education", "all", "GEN1*", "", ""
    yield "Electives", f"{ELECTIVE_CREDITS} credits", f"{program.code}251-{program.code}299", "", ""
    yield (
        "Survey courses",
        "at most 4 credits",
        _codes([c for c in electives if c.kind == "lenient"]),
        "Electives",
        "",
    )
    yield "Specialisation", "1 part", "", "", "Electives"
    yield "Theory", "3 courses", _codes(theory), "Specialisation", ""
    yield (
        "Practice",
        "4 courses",
        _codes([c for c in electives if c not in theory]),
        "Specialisation",
        "",
    )
    yield "English test", "by hand", "", "", ""


def _codes(courses: list[Course]) -> str:
    return "; ".join(dict.fromkeys(course.course_id for course in courses))


def with_minors(students: pd.DataFrame, design: Design, chosen: str) -> pd.DataFrame:
    """Some students past their first year have the minor, and `chosen` is one of them."""
    is_older = students["cohort"].astype(int) < CURRENT_YEAR
    has = (is_older & (students.index % MINOR_EVERY == 0)) | (students["student_id"] == chosen)
    return students.assign(
        also=has.map({True: _name("Applied Mathematics (minor)", design), False: ""})
    )


def exceptions(students: pd.DataFrame, design: Design, chosen: str) -> pd.DataFrame:
    """Third-years and older have passed the test. `chosen` is let off a core course."""
    tested = students["student_id"][students["cohort"].astype(int) <= CURRENT_YEAR - 2]
    rows = [(id_, _name("English test", design), "met", "") for id_ in tested]
    major = students.set_index("student_id").at[chosen, "program"]
    code = next(program.code for program in programs(design) if program.name == major)
    rows.append((chosen, _name("Core", design), "waive", f"{code}402"))
    return pd.DataFrame(rows, columns=["student_id", "requirement", "action", "course_id"])
