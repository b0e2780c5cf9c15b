"""A row per student, with a group of columns for each course."""

import pytest

from storage.errors import Refusal
from tests.storage.registrar import attempts, export, read


@pytest.mark.parametrize(
    "header",
    [
        "Course 1,Credits 1,Grade 1,Course 2,Credits 2,Grade 2",
        "课程1,学分1,成绩1,课程2,学分2,成绩2",
        "course_1_code,credits_1,course_1_grade,course_2_code,credits_2,course_2_grade",
        "Course,Credits,Grade,Course,Credits,Grade",
        "Course,Credits,Grade,Course.1,Credits.1,Grade.1",
    ],
)
def test_each_filled_group_is_a_row(tmp_path, header):
    file = export(tmp_path, f"SID,Term,{header}\n1,2025-1,A,3,80,B,2,\n2,2025-1,B,2,50,,,")
    assert attempts(read(file), "student_id course_id credits grade") == [
        ("1", "A", "3", "80"),
        ("1", "B", "2", ""),
        ("2", "B", "2", "50"),
    ]


def test_a_grade_without_its_course_is_named_by_its_row(tmp_path):
    file = export(tmp_path, "SID,Term,Course 1,Grade 1,Course 2,Grade 2\n1,2025-1,A,80,,70")
    with pytest.raises(Refusal, match=r"row 2 .*no course_id"):
        read(file)


def test_marks_under_numbered_modules_are_a_class_sheet(tmp_path):
    file = export(tmp_path, "Roll No,Name,Term,Module 1,Module 2\n1,Al,2025-1,100,70")
    assert attempts(read(file), "course_id grade") == [("Module 1", "100"), ("Module 2", "70")]
