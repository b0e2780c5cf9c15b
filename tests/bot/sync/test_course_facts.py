from bot.published.courses import ABOUT, COURSE_FACTS, DIRECTORY, SECTIONS

GRADES = "student_id,term,course_id,grade,teacher_id\na,2025-1,A1,70,T1\na,2025-2,B1,,"


async def test_a_description_comes_from_the_catalogue_or_else_the_latest_offering(registrar):
    await registrar.sync(
        GRADES,
        f"course_id,Course Description,Dept\nA1,Cells,Biology\nC1,{'long ' * 900},Art",
        "term,course_id,schedule,課程概述\n"
        "2025-1,A1,Mon 9:00-10:00,Other\n2025-1,B1,TBA,Old\n2025-2,B1,TBA,New",
    )
    about = await registrar.read(ABOUT, "")
    assert (about["A1"], about["B1"]) == (("Cells", "Biology"), ("New", ""))
    assert about["C1"].description.startswith("long long") and about["C1"].department == "Art"


async def test_a_department_can_also_be_half_of_the_code(registrar):
    await registrar.sync(GRADES, "Department,Number,Title\nBIO,101,Cells\nART,101,Drawing")
    about = await registrar.read(ABOUT, "")
    assert {code.replace(" ", ""): each.department for code, each in about.items()} == {
        "BIO101": "BIO",
        "ART101": "ART",
    }


async def test_sections_have_their_teachers_and_rooms_and_grades_fill_in_the_past(registrar):
    await registrar.sync(
        GRADES,
        "staff_id,role,name\nT2,teacher,Sample Teacher",
        "term,course_id,section,component,teacher_id,schedule,room\n"
        "2025-2,B1,1,lecture,T2,Mon 09:00-10:00,R1\n2025-2,B1,1,lab,T2,Fri 09:00-10:00,R2",
    )
    taught = (await registrar.read(SECTIONS, "2025-2"))["B1"]
    assert {(each.section.component, each.teachers, each.rooms) for each in taught} == {
        ("lecture", ("T2",), ("R1",)),
        ("lab", ("T2",), ("R2",)),
    }
    assert (await registrar.read(COURSE_FACTS, "A1")).terms["2025-1"][0].teachers == ("T1",)
    directory = await registrar.read(DIRECTORY, "")
    assert directory.teachers == {"T1": "T1", "T2": "Sample Teacher"}
    assert directory.listed_terms == ("2025-2",)
