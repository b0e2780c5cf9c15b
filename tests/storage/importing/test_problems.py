"""Nothing is guessed: a doubtful row is named, with the line that would settle it."""

import re

import pytest

from storage.errors import Refusal
from tests.storage.registrar import HEADER, attempts, export, read, rows

GOOD = f"{HEADER},credits,status,category\n1,2025-1,A,80,3,,\n"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,2025-1,A,great,3,,", 'an unknown grade, "great"'),
        ("2,2025-1,A,101,3,,", 'a mark off the scale of 0 to 100, "101"'),
        ("2,2025-1,A,-1,3,,", "a mark off the scale"),
        ("2,2025-1,A,inf,3,,", "an unknown grade"),
        ("2,soon,A,80,3,,", 'an unreadable term, "soon"'),
        ("2,Jan-25,A,80,3,,", "an unreadable term (a spreadsheet may have turned it into a date)"),
        ("2.02E+11,2025-1,A,80,3,,", "an id that a spreadsheet has rounded"),
        ('"2,02E+11",2025-1,A,80,3,,', "an id that a spreadsheet has rounded"),
        ("#REF!,2025-1,A,80,3,,", "a spreadsheet's error"),
        (",2025-1,A,80,3,,", "no student_id"),
        ("2,2025-1,A,80,-3,,", "credits is not a number"),
        ("2,2025-1,A,80,3,odd,", 'an unknown status, "odd"'),
        ("2,2025-1,A,80,3,,odd", 'an unknown category, "odd"'),
        ("2" * 201 + ",2025-1,A,80,3,,", "student_id is longer"),
    ],
    ids=lambda text: text[:30],
)
def test_a_doubtful_row_is_named_by_file_row_and_count(tmp_path, row, cause):
    file = export(tmp_path, f"{GOOD}\n{row}\n{row}\n", "term.csv")
    with pytest.raises(Refusal, match=re.escape(f"term.csv, rows 4, 5 (2 rows): {cause}")):
        read(file)
    assert attempts(read(file, set_aside=True)) == [("1", "2025-1", "A", "80")]


def test_marks_out_of_ten_are_not_taken_for_per_cent_by_default(tmp_path):
    file = export(tmp_path, HEADER + "".join(f"\n{n},2025-1,A,{n % 11}" for n in range(40)))
    with pytest.raises(Refusal, match="from 0 to 10, so all would fail"):
        read(file)
    assert len(attempts(read(file, {"scale": "percent"}))) == 40


def marked(tmp_path, marks):
    return export(tmp_path, HEADER + "".join(f"\n{n},2025-1,A,{m}" for n, m in enumerate(marks)))


@pytest.mark.parametrize(("marks", "top"), [([5, 6, 7, 8, 10] * 2, 10), ([3.7, 4, 2.3], 4)])
def test_a_short_file_on_a_smaller_scale_is_refused_with_its_config_line(tmp_path, marks, top):
    with pytest.raises(Refusal, match=f"`max = {top}`"):
        read(marked(tmp_path, marks))


@pytest.mark.parametrize(
    ("marks", "notes"),
    [([7, 9], 1), ([5, 25] * 6, 1), ([0] * 40, 1), ([10, 45] * 20, 1), ([50, 70, 80] * 40, 0)],
)
def test_a_tiny_file_or_one_of_fails_is_imported(tmp_path, marks, notes):
    batch = read(marked(tmp_path, marks))
    assert (len(attempts(batch)), len(batch.notes)) == (len(marks), notes)


YEAR = HEADER + "".join(f"\n{n},2024-{term},A,70" for n in range(10) for term in (1, 2))


@pytest.mark.parametrize(
    "row",
    [
        "2042-2,B,70",
        "2029-2,B,70",
        "2052-1,B,",
        "2024-13,B,70",
        "2025-2,B,70",
        "2028-1,B,",
        "2021-2,B,70",
    ],
)
def test_a_stray_term_is_named_and_can_be_confirmed(tmp_path, row):
    file, term = (
        export(tmp_path, f"{YEAR}\n1,{row}\n2,2024-2,B,60".replace("\n2,2024-2,A,70", "")),
        row.split(",")[0],
    )
    with pytest.raises(Refusal, match=f'row 21 .*far beyond the others, "{term}"'):
        read(file)
    assert len(attempts(read(file, terms={term: term}))) == 21


@pytest.mark.parametrize(
    "row", ["1998-1,B,70", "2024-3,B,70", "2022-1,B,70", "2025-1,B,70", "2026-1,B,"]
)
def test_old_history_and_early_registrations_are_no_strays(tmp_path, row):
    assert len(attempts(read(export(tmp_path, f"{YEAR}\n1,{row}")))) == 21


def test_conflicting_duplicates_are_refused_unless_the_operator_says_what_they_are(tmp_path):
    file = export(tmp_path, f"{HEADER}\n1,2025-1,A,70\n2,2025-1,A,60\n1,2025-1,A,50\n")
    with pytest.raises(Refusal, match=r'rows 2, 4 .*conflicting.*grade "50" and "70"'):
        read(file)
    assert attempts(read(file, set_aside=True), "student_id") == ["2"]
    assert attempts(read(file, duplicates="last"), "student_id grade") == [("1", "50"), ("2", "60")]
    resits = attempts(read(file, duplicates="resits"), "student_id attempt grade")
    assert resits == [("1", "1", "70"), ("1", "2", "50"), ("2", "1", "60")]


def test_a_conflict_between_files_names_both(tmp_path):
    files = [export(tmp_path, f"{HEADER}\n1,2025-1,A,{n}\n", f"{n}.csv") for n in (70, 80)]
    with pytest.raises(Refusal, match=r"(?s)70\.csv, row 2.*80\.csv, row 2"):
        read(files)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["80,", "80.0,"], [("1", "80.0")]),
        ([",", "80,"], [("1", "80")]),
        (["0,缓考", "80,"], [("1", "80")]),
        (["50,作废", "80,"], [("1", "80"), ("2", "50")]),
        (["80,重修", "40,", "50,补考"], [("1", "40"), ("2", "50"), ("3", "80")]),
    ],
    ids=["repeat", "roster", "deferred", "voided", "retake"],
)
def test_rows_of_one_enrolment_that_agree_are_no_conflict(tmp_path, lines, expected):
    for ordered in (lines, lines[::-1]):
        file = export(tmp_path, f"{HEADER},status" + "".join(f"\n1,2025-1,A,{x}" for x in ordered))
        assert attempts(read(file), "attempt grade") == expected


def test_a_row_per_teacher_gives_one_offering_with_both(tmp_path):
    file = export(tmp_path, "term,course_id,teacher_id\n2025-1,A,T2\n2025-1,A,T1\n")
    assert rows(read(file).tables["offerings"], "teacher_id") == ["T1;T2"]


def test_two_students_under_one_id_are_a_conflict(tmp_path):
    with pytest.raises(Refusal, match='name "Ann" and "Bo"'):
        read(export(tmp_path, "student_id,name\n1,Ann\n1,Bo\n"))


def test_ids_are_text_and_their_case_counts(tmp_path):
    ids = ["007", "7", "NA", "Sum1", "a1", "A1", "null"]
    file = export(tmp_path, HEADER + "".join(f"\n{id_},2025-1,{id_},80" for id_ in ids))
    assert attempts(read(file), "student_id course_id") == sorted((id_, id_) for id_ in ids)
