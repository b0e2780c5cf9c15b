"""Each refusal's own lines are followed. None may lose a row, pass a fail or merge terms."""

import re
import tomllib

import pytest
from pydantic import ValidationError

from storage.errors import Refusal
from storage.importing.options import Grading, Importing
from storage.importing.values.results import Grader
from tests.storage.registrar import HEADER, attempts, export, read

_LINES = re.compile(r"`([^`]+ = [^`]+)`(?=.*? under \[([a-z_.]+)\])")


def table(tmp_path, lines, name=None):
    return export(tmp_path, lines.replace(" | ", "\n"), name)


def refusal(file, grading=None, **importing):
    with pytest.raises(Refusal) as refused:
        read(file, grading, **importing)
    return str(refused.value)


def followed(file, lines=1, **blanks):
    """The results once the message's first lines are in the config, with their blanks filled."""
    message = refusal(file)
    for blank, answer in blanks.items():
        assert blank in message
        message = message.replace(blank, answer)
    tables = {}
    for line, name in [own for own in _LINES.findall(message) if "HEADER" not in own[0]][:lines]:
        tables.setdefault(name, []).append(line)
    config = tomllib.loads("\n".join(f"[{n}]\n" + "\n".join(own) for n, own in tables.items()))
    grading, importing = config.get("grading", {}), config.get("exports", {})
    grader = Grader(Grading(**grading), Importing(**importing))
    found = attempts(read(file, grading, **importing), "term course_id grade status")
    return [
        f"{t} {c} {grade} {grader.read(grade, status).outcome}" for t, c, grade, status in found
    ]


@pytest.mark.parametrize(
    ("lines", "count", "blanks", "expected"),
    [
        (
            f"{HEADER},status | 1,2025-1,A,72,Barred",
            1, {"MEANING": "fail"}, ["2025-1 A 72 failed"],
        ),
        (
            f"{HEADER},Uitslag | 1,2025-1,A,72,Failed | 2,2025-1,A,80,Passed",
            1, {}, ["2025-1 A 72 failed", "2025-1 A 80 passed"],
        ),
        (f"{HEADER},category | 1,2025-1,A,50,odd", 1, {}, ["2025-1 A 50 failed"]),
        (f"{HEADER} | 1,2025-1,A,Poor", 1, {"MARK": "40"}, ["2025-1 A Poor failed"]),
        (f"{HEADER} | 1,2025-1,A,999", 1, {}, ["2025-1 A 999 no_result"]),
        (
            f"{HEADER},Herkansing | 1,2025-1,A,40,65 | 2,2025-1,A,80,",
            1, {}, ["2025-1 A 40 failed", "2025-1 A 65 passed", "2025-1 A 80 passed"],
        ),
        (
            f"{HEADER},Omtenta | 1,2025-1,A,40,65 | 2,2025-1,A,80,0",
            1, {}, ["2025-1 A 40 failed", "2025-1 A 65 passed", "2025-1 A 80 passed"],
        ),
        (
            f"{HEADER},备注 | 1,2025-1,A,缓考/,71 | 1,2025-1,B,0,缓考 | 1,2025-1,C,30,补考55",
            1, {},
            [
                "2025-1 A 71 passed", "2025-1 A 缓考/ no_result", "2025-1 B 0 no_result",
                "2025-1 C 30 failed", "2025-1 C 55 failed",
            ],
        ),
        (
            "SID,Term,Subject,Crs,Grade | 1,2025-1,MATH,101,50 | 1,2025-2,MATH,102,80",
            2, {}, ["2025-1 MATH 101 50 failed", "2025-2 MATH 102 80 passed"],
        ),
        (
            "SID,Term,Subject,Crs,Grade | 1,2025-1,MATH,1A,50 | 1,2025-2,MATH,20,80",
            2, {}, ["2025-1 MATH 1A 50 failed", "2025-2 MATH 20 80 passed"],
        ),
        (
            "SID,Term,Fach,Course Number,Grade | 1,2025-1,Art,101,50 | 1,2025-2,Law,101,80",
            2, {}, ["2025-1 Art 101 50 failed", "2025-2 Law 101 80 passed"],
        ),
        (
            "SID,Term,Subject,Kursnummer,Grade | 1,2025-1,MATH,1,50",
            2, {}, ["2025-1 MATH 1 50 failed"],
        ),
        (
            "SID,Term,Dept,Course Code,Grade | 1,2025-1,M,101,50 | 1,2025-2,E,101,80",
            2, {}, ["2025-1 M 101 50 failed", "2025-2 E 101 80 passed"],
        ),
        (
            f"{HEADER},Deel | 1,2025-1,A,70,x | 1,2025-1,A,70,y",
            2, {}, ["2025-1 A x 70 passed", "2025-1 A y 70 passed"],
        ),
        (
            f"{HEADER},Title | 1,2025-1,A,70,Maps | 1,2025-1,A,70,Seas",
            2, {}, ["2025-1 A Maps 70 passed", "2025-1 A Seas 70 passed"],
        ),
        (
            f"{HEADER} | 1,2025-1,A,40 | 1,2025-1,A,70",
            1, {}, ["2025-1 A 40 failed", "2025-1 A 70 passed"],
        ),
        (
            "SID,Semester,Cohort,Course,Grade | 1,3,2021,A,40 | 2,3,2022,A,70",
            2, {}, ["2022-1 A 40 failed", "2023-1 A 70 passed"],
        ),
    ],
    ids=lambda value: value[-32:] if isinstance(value, str) else "",
)  # fmt: skip
def test_a_remedy_keeps_every_result_as_it_was(tmp_path, lines, count, blanks, expected):
    assert followed(table(tmp_path, lines), count, **blanks) == expected


def test_a_status_remedy_lists_fail_and_cannot_be_pasted_unread(tmp_path):
    file = table(tmp_path, f"{HEADER},status | 1,2025-1,A,72,Barred")
    assert "fail, pass" in refusal(file)
    with pytest.raises(ValidationError):
        followed(file)


@pytest.mark.parametrize("terms", [("Long Vacation 24", "Long Vacation 25"), ("Lent", "Easter")])
def test_a_term_remedy_pasted_unread_merges_nothing(tmp_path, terms):
    with pytest.raises(Refusal, match="unreadable term"):
        followed(table(tmp_path, HEADER + "".join(f" | 1,{t},{t},70" for t in terms)), 9)


def test_an_unlikely_default_pass_mark_is_refused_with_its_line(tmp_path):
    rows = [f" | {n},2025-1,A,{40 + n % 44}" for n in range(100)]
    file = table(tmp_path, HEADER + "".join(rows))
    assert "52 of 100 marks would fail" in refusal(file)
    assert sum("failed" in result for result in followed(file)) == 52
    assert len(attempts(read(file, {"pass": 40}))) == 100
    assert "no pass mark" in refusal(file, {"min": 0, "max": 100})
    halves = [table(tmp_path, HEADER + "".join(half)) for half in (rows[:50], rows[50:])]
    assert "These files" in refusal(halves)


def test_fails_that_the_registrar_calls_fails_raise_no_doubt(tmp_path):
    rows = "".join(f" | {n},2025-1,A,{('45,Fail', '70,Pass')[n % 2]}" for n in range(100))
    assert not read(table(tmp_path, f"{HEADER},status{rows}")).notes


def test_a_small_scale_gets_no_pass_mark_that_would_pass_its_worst_grade(tmp_path):
    rows = "".join(f" | {n},2025-1,A,{mark}" for n, mark in enumerate((1.3, 2.7, 5)))
    assert "`pass = MARK`" in refusal(table(tmp_path, HEADER + rows))
    assert followed(table(tmp_path, f"Matrikelnr,Semester,Modul,Note{rows}"))[-1].endswith(
        "5 failed"
    )


@pytest.mark.parametrize("duplicates", ["refuse", "last", "resits"])
def test_rows_that_an_unread_column_tells_apart_are_no_duplicates(tmp_path, duplicates):
    file = table(tmp_path, f"{HEADER},Deel | 1,2025-1,A,40,x | 1,2025-1,A,70,y | 2,2025-1,A,60,x")
    assert 'rows 2, 3 (2 rows): rows of one student, term and course that differ in "Deel"' in (
        refusal(file, duplicates=duplicates)
    )


def test_many_pairs_that_all_agree_are_cross_listings(tmp_path):
    rows = "".join(f" | {n},2025-1,A,{60 + n},{side}" for n in range(10) for side in "xy")
    (part,) = read(table(tmp_path, f"{HEADER},Listing{rows}")).parts
    assert (part.repeats, '"Listing"' in part.notes[0]) == (10, True)


@pytest.mark.parametrize(
    "lines",
    [
        "X_STU_MATRICULA,Disciplina,X_ANO,X_NOTA | a,Optica,2024,8 | b,Logica,2024,6",
        "Wie,Course,Uitslag | a,Optica,8 | b,Optica,6",
        "Wie,Term,Course | a,2025-1,Optica | b,2025-1,Optica",
    ],
)
def test_grades_or_a_roster_do_not_pass_for_courses(tmp_path, lines):
    assert '= "student_id"' in refusal(table(tmp_path, lines))


EXTRAS = {
    "email": "a{}@example.edu", "login": "u{}", "also": "M{}", "description": "Midterm {}",
    "department": "D{}", "room": "10{}", "weeks": "1-{}", "Record ID": "90{}",
    "Updated At": "2025-01-0{}", "Campus": "C{}", "Resit count": "{}", "No": "{}",
}  # fmt: skip


@pytest.mark.parametrize(
    "lines",
    [
        f"{HEADER} | 1,2025-1,ART,40 | 1,2025-1,ART,40",
        "student_id,term,course_id | 1,2025-1,ART | 1,2025-1,ART",
        "term,course_id | 2025-1,ART | 2025-1,ART",
        "course_id,credits | ART,3 | ART,3",
    ],
)
def test_everyday_extra_columns_refuse_nothing(tmp_path, lines):
    header, *body = lines.split(" | ")
    rows = [
        ",".join([row, *(v.format(n) for v in EXTRAS.values())]) for n, row in enumerate(body, 1)
    ]
    (part,) = read(export(tmp_path, "\n".join([",".join([header, *EXTRAS]), *rows]))).parts
    assert len(part.frame) == 2


def test_other_extras_refuse_nothing_while_each_row_stands_alone(tmp_path):
    file = table(
        tmp_path,
        f"{HEADER},Assessment,Mode,Locker,Max Marks,Midterm,Quiz 1,Basis"
        " | 1,2025-1,A1,40,Exam,online,101,100,30,5,Pass/Fail"
        " | 2,2025-1,A2,80,Coursework,campus,102,100,70,9,Letter",
    )
    assert attempts(read(file), "grade") == ["40", "80"]


def test_marks_out_of_another_maximum_are_not_read_as_per_cent(tmp_path):
    assert "out of 50" in refusal(table(tmp_path, f"{HEADER},Max Marks | 1,2025-1,A,45,50"))
