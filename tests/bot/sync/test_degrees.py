"""Requirements, study plans and exceptions, from files to the exported audits."""

import pytest

from bot.sync.pipeline import republish, undo
from storage.database import open_store
from storage.errors import Refusal
from storage.records.erasure import erase
from tests.bot.sync.registrar import GRADES, class_of

COURSES = "course_id,credits,same_as\nA1,3,\nA2,3,\nB1,2,\nB2,4,\nOLD,3,A1"
STUDENTS = "student_id,program,cohort,status,also\na,Art,2024,active,Law\nb,Art,2025,active,"
RESULTS = f"""{GRADES}
    a,2025-1,OLD,3,80
    a,2025-1,B1,2,50
    a,2025-2,A2,3,
    a,2026-1,B2,4,
    b,2025-1,A1,3,65
    b,2025-2,B1,2,"""
RULES = """program,requirement,needs,courses,part_of,shares,min_grade,cohorts
    Art,Total,6 credits,*,,*,,
    Art,Basics,all,A1,,,70,
    Art,Test,by hand,,,,,2025-
    Law,Choice,1 course,B*,,,,"""
EXCEPTIONS = "student_id,requirement,action,course_id"


async def verdicts(registrar):
    return [tuple(row.values()) for row in await registrar.export("graduation")]


@pytest.fixture
async def ruled(registrar):
    await registrar.sync(COURSES, STUDENTS, RESULTS, RULES)
    return registrar


@pytest.mark.slow
async def test_each_student_is_audited_for_each_programme_by_their_cohorts_rules(ruled):
    assert await verdicts(ruled) == [
        ("a", "Art", "if_passed", 0),
        ("a", "Law", "incomplete", 2),  # B2 is only registered for
        ("b", "Art", "incomplete", 6),  # A1 again, and one credit that takes three
    ]
    rows = [tuple(row.values())[2:5] for row in await ruled.export("audit")]
    assert rows[:2] == [("Total", "if_passed", "A1;A2"), ("Basics", "complete", "A1")]
    await ruled.sync("student_id,also\na,")
    assert [row[1] for row in await verdicts(ruled)] == ["Art", "Art"]


@pytest.mark.parametrize(
    ("rule", "said"),
    [("all,A9", 'no course is called "A9"'), ("7 credits,A*", "it can never be met")],
)
@pytest.mark.slow
async def test_a_faulty_rule_is_reported_with_its_row_and_nothing_is_stored(ruled, rule, said):
    before = await verdicts(ruled), await ruled.export("grades")
    rules = f"program,requirement,needs,courses\nArt,Good,all,B1\nArt,Bad,{rule}"
    with pytest.raises(Refusal, match=rf'export5.csv, row 3: Art, "Bad": {said}'):
        await ruled.sync(rules, f"{GRADES}\nb,2025-1,B2,4,90")
    assert (await verdicts(ruled), await ruled.export("grades")) == before


async def test_a_newer_file_replaces_its_programmes_rules_and_may_be_chinese(ruled):
    await ruled.sync("专业,毕业要求,需要,课程\nArt,必修,全部,A1\n,选修,至少2学分,B1、B2")
    assert [row[2:] for row in await verdicts(ruled)] == [
        ("incomplete", 2),
        ("incomplete", 2),
        ("if_passed", 0),
    ]


@pytest.mark.slow
async def test_exceptions_add_up_and_are_undone_and_erased(ruled):
    await ruled.sync(f"{EXCEPTIONS}\nb,Total,met,\nb,basics,count,A1\na,Choice,count,OLD")
    said = await ruled.sync(f"{EXCEPTIONS}\nb,Test,met,\nb,Total,waive,A1\nb,Nothing,met,")
    assert [row[2] for row in await verdicts(ruled)] == ["if_passed", "complete", "complete"]
    assert sum("Exceptions without effect" in line for line in said.lines) == 2
    await undo(ruled.settings)
    assert (await verdicts(ruled))[2] == ("b", "Art", "incomplete", 0)
    async with open_store(ruled.store_url) as store:
        await erase(store, "b")
        await republish(store, ruled.settings)
    said = await ruled.sync(f"{EXCEPTIONS}\na,Choice,count,OLD\nb,Test,met,", full=True)
    assert not any("exceptions: " in line or "without effect" in line for line in said.lines)


@pytest.mark.slow
async def test_a_study_plan_syncs_as_it_is_and_a_rule_gives_its_missing_amount(registrar):
    plan = """年级,专业,课程代码,课程名称,学分,课程性质,建议修读学期
        2024,化学,H1,无机化学,3.0,必修,第一学年秋季
        2024,化学,H2,有机化学,2.0,必修,第二学年秋季
        2024,化学,X1,香料,2.0,限选,第三学年春季
        2025,化学,H1,无机化学,4.0,必修,第一学年秋季"""
    students = "student_id,program,cohort\na,化学,2024级\nb,化学,2025"
    said = await registrar.sync(plan, students, f"{GRADES}\na,2025-1,H1,3,70\nb,2025-1,H1,4,70")
    assert any("do not say how many credits of 限选" in line for line in said.lines)
    assert [row[2:] for row in await verdicts(registrar)] == [("incomplete", 2), ("complete", 0)]
    await registrar.sync("program,requirement,needs,cohorts\n化学,限选,2学分,2024")
    assert (await verdicts(registrar))[0][2:] == ("incomplete", 4)
    await registrar.sync("program,requirement,needs,courses\n化学,限选,2学分,")
    assert [row[3] for row in await verdicts(registrar)] == [4, 0]  # 2025's plan has no 限选


async def test_sync_says_how_many_past_graduates_would_pass(registrar):
    students = "student_id,program,status\na,Art,graduated\nb,Art,graduated\nc,Art,withdrawn"
    grades = f"{GRADES}\na,2020-1,A1,3,90\nb,2020-1,A1,3,65\nc,2020-1,A1,3,10"
    grades += "\na,2020-2,A2,3,70\nb,2020-2,A2,3,70"
    lines = (await registrar.sync(COURSES, students, grades, RULES)).lines
    assert "Past graduates who would pass the degree requirements: 1 of 2." in lines
    assert '  Art: 1 of 2. The others mostly lack "Basics".' in lines


async def test_grades_that_name_no_programme_follow_the_only_one(registrar):
    rules = "program,requirement,needs,courses\nArt,Basics,all,A1"
    await registrar.sync(f"{GRADES}\na,2025-1,A1,3,90", rules)
    assert await verdicts(registrar) == [("a", "Art", "complete", 0)]


async def test_inferred_rules_ask_no_cohort_for_a_course_from_before_or_after_its_time(registrar):
    grades = GRADES
    for year, first in ((2018, "OLD"), (2023, "NEW")):
        for step, course in enumerate((first, "B", "C")):
            grades += class_of(12, f"{year + step // 2}-{step % 2 + 1}", course, "80", year * 100)
    courses = "course_id,category\nOLD,core\nNEW,core\nB,core\nC,core"
    students = "student_id,status\ns201800,active\ns202300,active"
    await registrar.sync(grades, courses, students)
    rows = {row["student_id"]: row for row in await registrar.export("audit")}
    assert [rows[id_]["courses"] for id_ in ("s201800", "s202300")] == ["B;C;OLD", "B;C;NEW"]
    assert {row["state"] for row in rows.values()} == {"complete"}
