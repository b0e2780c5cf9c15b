"""Prerequisites, co-requisites and exclusions, from courses files and from offerings files."""

from benchmarks.support.requirement_sketches import read

OFFERED = "term,course_id,section,prerequisites"


async def test_the_three_columns_are_read_under_their_usual_headers(registrar):
    await registrar.sync("Course Code,Pre-requisites,Co-requisites,互斥课程\nA1,B1,C1,D1")
    for name, text in {"prerequisites": "B1", "corequisites": "C1", "excludes": "D1"}.items():
        assert await registrar.stored(name, "courses") == [text]


async def test_the_latest_offerings_speak_where_the_courses_file_is_silent(registrar):
    await registrar.sync(
        f"{OFFERED}\n2025-1,A,1,Old\n2025-1,B,1,Old\n2025-1,C,1,Old\n2025-1,D,1,Old"
    )
    await registrar.sync(f"{OFFERED}\n2025-2,A,1,New\n2025-2,A,2,\n2025-2,B,1,\n2025-2,C,1,New")
    await registrar.sync("term,course_id,section\n2026-1,A,1\n2026-1,D,1")
    await registrar.sync("course_id,prerequisites\nC,Listed")
    assert [*(await registrar.load()).courses.prerequisites] == ["New", "", "Listed", "Old"]


async def test_sections_that_differ_are_not_taken_for_one_requirement(registrar):
    await registrar.sync(f"{OFFERED}\n2025-1,A,1,MA101\n2025-1,A,2,CS101")
    [text] = await registrar.stored("prerequisites", "courses")
    assert text == "Section 1: MA101; Section 2: CS101"
    assert read(text).kind == "unread"
