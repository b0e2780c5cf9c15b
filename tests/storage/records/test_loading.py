import pytest

from storage.errors import Refusal
from storage.importing.options import Grading, Importing
from tests.storage.registrar import HEADER


async def test_an_empty_store_loads_as_empty_frames(registrar):
    loaded = await registrar.load()
    assert (loaded.revision, loaded.terms, len(loaded.attempts)) == ("", (), 0)
    assert {"student_id", "advisor_id"} <= set(loaded.students)


async def test_a_corrected_scale_needs_no_new_export(registrar):
    registrar.grading = Grading(scale="us-letter")
    await registrar.sync(f"{HEADER}\n1,2025-1,A,D")
    assert await registrar.stored("written grade outcome") == [("D", 1, "passed")]
    registrar.grading = Grading(scale="taiwan-letter")
    assert await registrar.stored("outcome") == ["failed"]
    registrar.grading = Grading()
    with pytest.raises(Refusal, match=r'stored grades do not fit.*"D"'):
        await registrar.load()


async def test_attempts_come_oldest_first(registrar):
    await registrar.sync(f"{HEADER}\n1,Fall 2024,A,1\n1,Summer 2024,A,2\n1,Spring 2024,A,3")
    assert list((await registrar.load()).attempts.grade) == [3, 2, 1]


async def test_in_progress_is_an_enrolment_only_while_the_class_waits(registrar):
    await registrar.sync(f"{HEADER}\n1,2025-1,A,IP\n2,2025-1,A,80\n1,2025-2,B,IP\n2,2025-2,B,IP")
    assert await registrar.stored("course_id outcome") == [
        ("A", "no_result"), ("A", "passed"), ("B", "pending"), ("B", "pending"),
    ]  # fmt: skip


async def test_a_courses_file_wins_and_the_latest_term_fills_its_gaps(registrar):
    await registrar.sync(
        f"{HEADER},course_title,credits\n1,2024-1,K,50,Old,3\n1,2025-1,K,80,New,4\n1,2025-1,L,9,l,",
        "course_id,course_title,credits,repeatable,same_as\nL,Logic,2,Yes,K",
    )
    assert await registrar.stored(
        "course_id course_title credits repeatable same_as", "courses"
    ) == [
        ("K", "New", 4, False, ""),
        ("L", "Logic", 2, True, "K"),
    ]
    assert await registrar.stored("course_id credits") == [("K", 3), ("K", 4), ("L", 2)]


async def test_a_course_may_be_core_to_one_programme_and_elective_to_another(registrar):
    await registrar.sync("course_id,program,category\nA,CS,必修\nA,EE,elective\nB,CS,core")
    assert await registrar.stored("program category", "courses") == [("", ""), ("CS", "core")]
    listed = await registrar.stored("course_id program category", "course_programs")
    assert listed == [("A", "CS", "core"), ("A", "EE", "elective"), ("B", "CS", "core")]


async def test_the_programme_is_kept_per_term(registrar):
    await registrar.sync(
        f"{HEADER},program\n1,2024-1,A,70,\n1,2024-2,B,70,EE\n1,2025-1,C,70,\n"
        "1,2025-2,D,70,CS\n1,2026-1,E,,\n2,2024-1,F,70,"
    )
    assert await registrar.stored("course_id program") == [
        ("A", "EE"), ("B", "EE"), ("C", "EE"), ("D", "CS"), ("E", "CS"), ("F", ""),
    ]  # fmt: skip
    assert await registrar.stored("student_id program", "students") == [("1", "CS"), ("2", "")]


async def test_a_students_file_changes_the_major_only_from_the_open_term_on(registrar):
    await registrar.sync(f"{HEADER}\n1,2025-1,A,70\n1,2025-2,B,", "student_id,program\n1,EE")
    await registrar.sync("student_id,program\n1,CS")
    assert await registrar.stored("course_id program") == [("A", "EE"), ("B", "CS")]
    await registrar.sync(f"{HEADER}\n1,2025-2,B,70\n1,2026-1,C,", "student_id,program\n1,Law")
    assert await registrar.stored("course_id program") == [("A", "EE"), ("B", "CS"), ("C", "Law")]


async def test_newer_grades_show_a_change_of_major_but_old_ones_undo_none(registrar):
    await registrar.sync("student_id,program\n1,EE\n2,CS")
    await registrar.sync(f"{HEADER},program\n1,2025-1,A,70,EE\n1,2025-2,B,,CS\n2,2025-1,A,70,EE")
    assert await registrar.stored("program", "students") == ["CS", "CS"]


async def test_a_students_other_columns_are_kept_only_if_named(registrar):
    registrar.importing = Importing(keep_columns=["Gender"])
    await registrar.sync("student_id,status,gender,Faith,身份证号\n1,毕业,f,Quaker,1101")
    (student,) = (await registrar.load()).students.to_dict("records")
    assert {name: value for name, value in student.items() if value} == {
        "student_id": "1", "status": "left", "left_as": "毕业", "gender": "f",
    }  # fmt: skip


async def test_activity_files_add_up_by_column(registrar):
    registrar.importing = Importing(keep_columns=["hall"])
    await registrar.sync('student_id,term,visits,hall\n1,2025-1,"2,5",East\n2,2025-1,NA,West')
    await registrar.sync("student_id,term,coursework\n1,2025-1,70")
    assert await registrar.stored("student_id visits hall coursework", "activity") == [
        ("1", 2.5, "East", 70),
        ("2", None, "West", None),
    ]
