"""Headers that mean one thing at one university, and another at the next."""

import pytest

from storage.errors import Refusal
from storage.importing.options import Grading, Importing
from storage.importing.values.results import Grader
from storage.importing.values.terms import Calendar
from tests.storage.registrar import HEADER, attempts, export, read, rows


def table(tmp_path, lines):
    return export(tmp_path, lines.replace(" | ", "\n"))


@pytest.mark.parametrize(
    ("lines", "courses"),
    [
        ("Subject,Course | MATH,101 | ENG,101", ["ENG 101", "MATH 101"]),
        ("Subject,Course Code | MATH,101 | ENG,101L", ["ENG 101L", "MATH 101"]),
        ("Department,Course Number | MATH,101 | ENG,101", ["ENG 101", "MATH 101"]),
        ("Department,Course Number | CS,101 | CS,102 | CS,103", ["101", "102", "103"]),
        ("Subject,Course | MATH,M101 | MATH,M102", ["M101", "M102"]),
        ("Subject,Title | MATH,Algebra | MATH,Logic", ["Algebra", "Logic"]),
        ("Course,Subject | B.Tech,Maths | B.Tech,Physics", ["Maths", "Physics"]),
        ("Course Code,Module Code | BSC,CS101 | BSC,CS102", ["CS101", "CS102"]),
        ("Course Listing | CS 101 - Logic | CHEM 101 Lab", ["CHEM 101 Lab", "CS 101"]),
        (
            "Course | Qualidade Total | Rank | Term GPA | Semester Total",
            ["Qualidade Total", "Rank"],
        ),
    ],
)
def test_a_course_is_known_by_what_tells_it_from_the_others(tmp_path, lines, courses):
    header, *body = lines.split(" | ")
    text = f"Student ID,Term,Grade,{header}" + "".join(f"\n1,2025-1,80,{row}" for row in body)
    assert attempts(read(export(tmp_path, text)), "course_id") == courses


def test_a_course_that_a_student_never_leaves_is_their_programme(tmp_path):
    file = table(tmp_path, "ID,Course,Term,Unit Code,Mark | 7,BSc,2025-1,A,80 | 7,BSc,2025-1,B,70")
    batch = read(file)
    assert rows(batch.tables["student_terms"], "student_id program") == [("7", "BSc")]
    assert "course_terms" not in batch.tables


def test_one_code_for_what_may_be_two_courses_is_told(tmp_path):
    body = " | 1,2025-1,101,Algebra,80 | 2,2025-1,101,Poetry,70"
    with pytest.raises(Refusal, match='more than one "Dept"'):
        read(table(tmp_path, f"SID,Term,Course Code,Dept,Grade{body}"))
    (note,) = read(table(tmp_path, f"SID,Term,Course Code,Title,Grade{body}")).notes
    assert '"101" has several titles' in note


@pytest.mark.parametrize("who", ["Student,ID | Ann Lee,055", "Student | Ann Lee (055)"])
def test_a_students_name_is_not_taken_for_their_id(tmp_path, who):
    lines = who.replace(" | ", ",Term,Course,Grade | ") + ",2025-1,A,80"
    found = read(table(tmp_path, lines)).tables["student_terms"]
    assert rows(found, "student_id name") == [("055", "Ann Lee")]


@pytest.mark.parametrize(
    ("lines", "outcomes"),
    [
        ("Mark,Result | 0,Deferred | ,Pass | 70,Pass", ["no_result", "passed", "passed"]),
        ("Mark,Grade,Result | 45,D,Pass | 65,F,Fail", ["passed", "failed"]),
        ("Final Mark,Grade | 0,W | ,F | 0,F | 70,D", ["withdrawn", "pending", "failed", "passed"]),
        ("成绩,是否缓考 | 0,是 | 0,否", ["no_result", "failed"]),
        ("Grade,Withdrawn? | ,Y | ,N | 70,", ["withdrawn", "pending", "passed"]),
        ("Result | 85/100 | 40 (F)", ["passed", "failed"]),
    ],
)
def test_a_column_beside_the_mark_can_override_it(tmp_path, lines, outcomes):
    header, *body = lines.split(" | ")
    text = f"SID,Term,Course,{header}" + "".join(f"\n{n},2025-1,A,{r}" for n, r in enumerate(body))
    grader = Grader(Grading(), Importing())
    found = attempts(read(export(tmp_path, text)), "student_id grade status")
    assert [grader.read(*written).outcome for _, *written in found] == outcomes


def test_a_flag_under_an_unknown_header_does_not_become_a_fail(tmp_path):
    file = table(tmp_path, f"{HEADER},特殊原因 | 1,2025-1,A,0,缓考 | 2,2025-1,A,70,")
    with pytest.raises(Refusal, match='"特殊原因" = "status"'):
        read(file)
    assert attempts(read(file, columns={"特殊原因": "status"}), "status") == ["", "缓考"]
    assert attempts(read(file, columns={"特殊原因": "ignore"}), "status") == ["", ""]


def test_grades_under_unknown_headers_do_not_pass_for_students(tmp_path):
    file = table(tmp_path, "student_id,Kausi,Kurssi,Arvo | 1,syksy,Logiikka,3 | 1,syksy,Optiikka,4")
    with pytest.raises(Refusal, match="several rows each"):
        read(file)


def test_marks_that_may_be_courses_are_not_taken_for_activity_in_silence(tmp_path):
    file = table(tmp_path, "student_id,term,Algebra,Logic | 1,2025-1,80,70")
    assert '= "wide"' in read(file).parts[0].notes[0]
    assert attempts(read(file, kinds={"*.csv": "wide"}), "course_id") == ["Algebra", "Logic"]


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        ("Student ID,Title,Surname,Year | 1,Ms,Lee,2", "students"),
        ("Course Code,Credits,Semester | A,3,1 | B,3,2", "courses"),
        ("学号,姓名,学期,借书次数,上网时长 | 1,张三,2025-1,3,80", "activity"),
        ("student_id,term,Algebra,Logic | 1,2025-1,A,B+", "wide"),
    ],
)
def test_a_familiar_header_may_mean_something_else(tmp_path, lines, kind):
    (part,) = read(table(tmp_path, lines), {"scale": "us-letter"}).parts
    assert part.kind == kind


@pytest.mark.parametrize(
    "lines",
    [
        "学号,姓名,学期,CS101,,MA101, | ,,,成绩,学分,成绩,学分 | 1,张三,2025-1,80,5,70,2",
        "student_id,term,CS101_grade,CS101_credits,MA101_grade,MA101_credits | 1,2025-1,80,5,70,2",
        "ID,Term,CS101 - Logic (5.0),MA101 (2 ECTS),Attendance %,Result | 1,2025-1,80,70,95,Pass",
    ],
)
def test_a_class_sheet_may_give_more_than_a_mark_for_each_course(tmp_path, lines):
    found = attempts(read(table(tmp_path, lines)), "course_id credits grade")
    assert found == [("CS101", "5", "80"), ("MA101", "2", "70")]


def test_a_course_column_of_unknown_words_is_a_fault(tmp_path):
    with pytest.raises(Refusal, match='unknown grade, "merit"'):
        read(table(tmp_path, "student_id,term,CS101,MA101 | 1,2025-1,80,merit"))


@pytest.mark.parametrize(
    ("lines", "importing"),
    [
        ("Academic Year,Term | 2023,Fall | 2023,Spring | 2024,Fall", {}),
        ("Year,Term | 2023,Spring | 2023,Fall | 2024,Spring", {}),
        ("Year,Semester | 2,Fall 2023 | 1,Fall 2024", {}),
        ("Academic Year,Period | 2019/0,SEM2 | 2023/4,SEM1 | 2023/4,SEM2", {}),
        ("Academic Period | 2024 Spring Semester (01/13/2024-05/02/2024) | 2024 Fall", {}),
        ("Termin | HT2023 | VT2024 | HT2024", {}),
        ("Term | 2023V | 2023H | 2024V", {"terms": {"H": "Fall", "V": "Spring"}}),
        ("Exam date | 2024-02-29 | 01.03.2024 | 2024-09-01 09:30:00", {"term_months": [9, 3]}),
    ],
)
def test_terms_come_in_time_order_however_they_are_given(tmp_path, lines, importing):
    header, *body = lines.split(" | ")
    text = f"SID,Course,Grade,{header}" + "".join(f"\n{n},A,80,{r}" for n, r in enumerate(body))
    batch = read(export(tmp_path, text), **importing)
    terms = [term for _, term in attempts(batch, "student_id term")]
    places = [*map(Calendar(terms, Importing(**importing)).place, terms)]
    assert places == sorted(set(places))


@pytest.mark.parametrize(
    ("term", "remedy"),
    [("2023H", '"H" = "SEASON"'), ("III", '"HEADER" = "year"'), ("2024-01-15", "term_months")],
)
def test_an_unreadable_term_gets_the_remedy_for_its_kind(tmp_path, term, remedy):
    with pytest.raises(Refusal, match=remedy):
        read(table(tmp_path, f"{HEADER} | 1,{term},A,80"))


def test_a_schedule_may_come_in_three_columns(tmp_path):
    file = table(tmp_path, "Term,Course,Days,Begin Time,End Time | 2025-1,A,MWF,0900,09:50:00")
    assert rows(read(file).tables["offerings"], "schedule") == ["MWF 09:00-09:50"]


def test_fractions_of_one_are_not_taken_for_per_cent(tmp_path):
    file = export(tmp_path, HEADER + "".join(f"\n{n},2025-1,A,0.{n}" for n in range(50, 90)))
    with pytest.raises(Refusal, match="formatted as per cent"):
        read(file, {"scale": "percent"})


def test_a_title_may_end_in_a_word_for_a_grade(tmp_path):
    file = table(tmp_path, "Roll No,Name,Term,Film Score,Logic | 1,Al,2025-1,80,70")
    assert attempts(read(file), "course_id") == ["Film Score", "Logic"]


def test_a_cohort_is_one_year_in_any_number_format(tmp_path):
    file = table(tmp_path, 'student_id,cohort | 1,2.023E+03 | 2,"2,023" | 3,2023.0 | 4,2023级')
    assert rows(read(file).tables["students"], "cohort") == ["2023"] * 4


@pytest.mark.parametrize("marks", ["Mark", "Final Mark"])
def test_of_a_mark_and_a_letter_the_one_that_suits_the_scale_is_read(tmp_path, marks):
    lines = f"SID,Term,Course,{marks},Grade | 1,2025-1,A,72,D | 2,2025-1,A,30,F | 3,2025-1,A,,P"
    file = table(tmp_path, lines)
    assert attempts(read(file), "grade") == ["30", "72", "P"]
    assert attempts(read(file, {"scale": "australian"}), "grade") == ["D", "F", "P"]


def test_a_letter_without_its_mark_is_not_taken_for_an_enrolment(tmp_path):
    with pytest.raises(Refusal, match='unknown grade, "B"'):
        read(table(tmp_path, "SID,Term,Course,Mark,Grade | 1,2025-1,A,72,D | 2,2025-1,A,,B"))


@pytest.mark.parametrize(
    "lines", ["student_id,advisor_id | s01, | s02,", "student_id,hobby | s01,chess | s02,"]
)
def test_an_id_alone_in_its_row_is_no_heading(tmp_path, lines):
    assert rows(read(table(tmp_path, lines)).tables["students"], "student_id") == ["s01", "s02"]


def test_an_overall_assessment_is_no_course(tmp_path):
    file = table(tmp_path, "学号,姓名,学期,高数,人才测评,综合测评,德育分 | 1,甲,2025-1,80,70,85,90")
    assert attempts(read(file), "course_id") == ["人才测评", "高数"]


@pytest.mark.parametrize(
    ("labels", "following"),
    [(["2024/5"], "2025/6"), (["2022/3", "2023/4"], "2024/5"), (["2021/1", "2021/2"], "2022/1")],
)
def test_a_year_with_a_short_end_is_told_from_a_semester(labels, following):
    assert Calendar(labels, Importing()).terms(labels[-1])[len(labels)].label == following
