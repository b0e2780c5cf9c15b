"""Coursework stays out of the results, and what once got in can be taken back."""

import pytest

from storage.errors import Refusal
from tests.storage.registrar import HEADER, attempts, export, read

MIDTERM = "student_id,term,course_id,assignment,score" + "".join(
    f"\n{n},2025-1,A,Midterm,{40 + n}" for n in range(3)
)


@pytest.mark.parametrize(
    "lines",
    [
        MIDTERM,
        "student_id,term,course_id,item,score,max_score | 1,2025-1,A,Poster,8,10",
        f"{HEADER},Type | 1,2025-1,A,40,Quiz 2",
        f"{HEADER},component | 1,2025-1,A,40,Midterm",
        "学号,学期,课程号,类别,成绩 | 1,2025-1,A,期中考试,40",
        "student_id,term,course_id,Quiz 1 | 1,2025-1,A,8",
        "学号,姓名,期中,作业(60%) | 1,甲,40,80",
        "Student,SIS User ID,Lab 1 (15),Current Score,Final Score | Al,1,9,93,19",
        "ID number,Assignment: Essay (Real),Course total (Real) | 1,40,40",
        "SID,Lab 1,Lab 1 - Max Points | 1,8,10",
        "Student ID,Exam [Total Pts: 100 Score] |17 | 1,40",
    ],
    ids=lambda lines: lines[20:50],
)
def test_coursework_is_refused_as_such(tmp_path, lines):
    file = export(tmp_path, lines.replace(" | ", "\n"), "marks.csv")
    with pytest.raises(Refusal, match=r'this is coursework.*"marks.csv" = "ignore"'):
        read(file, term="2025-1", course="A")
    assert not read(file, kinds={"marks.csv": "ignore"}).parts


def test_a_files_name_may_be_all_that_tells(tmp_path):
    with pytest.raises(Refusal, match="this is coursework"):
        read(export(tmp_path, f"{HEADER}\n1,2025-1,A,40", "A_midterm.csv"))
    assert attempts(read(export(tmp_path, f"{HEADER}\n1,2025-1,A,", "midterm roster.csv")))


def test_an_item_that_is_the_final_grade_is_a_result(tmp_path):
    assert len(attempts(read(export(tmp_path, MIDTERM.replace("Midterm", "Final grade"))))) == 3
