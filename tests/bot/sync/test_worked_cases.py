"""Faults that other tools have had, each from the export to the exported table."""

import pytest

from bot.published import documents
from tests.bot.sync.registrar import GRADES, class_of

LETTERS = '[grading]\nscale = "us-letter"'
RENUMBERED = "course_id,same_as\nNEW,OLD"


@pytest.mark.parametrize(
    ("config", "files", "average", "credits"),
    [
        pytest.param(
            "",
            [f"{GRADES}\na,2025-1,M,4,50\na,2025-2,M,4,80\na,2025-1,E,2,90"],
            83.3333,
            6,
            id="a retake replaces the fail",
        ),
        pytest.param(
            "",
            [f"{GRADES}\na,2025-1,OLD,3,60\na,2025-2,NEW,3,90\na,2025-2,X,3,80", RENUMBERED],
            85,
            6,
            id="a retake under a new code",
        ),
        pytest.param(
            "",
            [f"{GRADES},status\na,2025-1,A,3,80,\na,2025-1,B,3,0,缓考"],
            80,
            3,
            id="a deferred exam is no zero",
        ),
        pytest.param(
            LETTERS,
            [f"{GRADES}\na,2025-1,X,3,A\na,2025-1,Y,3,B\na,2025-1,Z,3,S"],
            3.5,
            9,
            id="a pass without a mark earns credit",
        ),
        pytest.param(
            LETTERS,
            [f"{GRADES}\na,2025-1,K,3,D\na,2025-2,K,4,B"],
            3,
            4,
            id="the counted attempt's credits",
        ),
        pytest.param(
            "",
            [f"{GRADES}\na,2025-1,A,6,80\na,2025-1,B,0,60"],
            80,
            6,
            id="no credits weigh nothing",
        ),
        pytest.param("", [f"{GRADES}\na,2025-1,B,0,60"], None, 0, id="no weight is no average"),
        pytest.param(
            "",
            [f"{GRADES}\na,2025-1,OLD,3,70\na,2025-1,NEW,3,70", RENUMBERED],
            70,
            3,
            id="a cross-listed course is one",
        ),
        pytest.param(
            LETTERS,
            [f"{GRADES}\na,2025-1,X,1,B\na,2025-1,Y,1,F\na,2025-1,Z,1,W"],
            1.5,
            1,
            id="only a pass completes a course",
        ),
        pytest.param(
            "[grading]\nmin = 0\nmax = 20\npass = 10",
            [f"{GRADES.replace(',', ';')}\na;2025-1;A;3;18,5"],
            18.5,
            3,
            id="a decimal comma",
        ),
        pytest.param(
            "",
            ["student_id,term,course_id,grade\na,2025-1,A,70\na,2025-1,B,80"],
            75,
            None,
            id="unknown credits stay blank",
        ),
        pytest.param(
            "[grading]\nmin = 1\nmax = 5\npass = 4\nlow_is_good = true",
            [f"{GRADES}\na,2025-1,A,3,5.0\na,2025-2,A,3,1.3\na,2025-2,B,3,2.3"],
            1.8,
            6,
            id="the best is the lowest where low is good",
        ),
    ],
)
async def test_average_and_credits(registrar, config, files, average, credits):
    registrar.configure(config)
    await registrar.sync(*files)
    latest = (await registrar.export("standing"))[-1]
    assert (latest["average"], latest["credits_earned"]) == (average, credits)


async def test_a_deferred_exam_is_neither_a_grade_nor_a_fail(registrar):
    await registrar.sync(f"{GRADES},status\na,2025-1,A,3,80,\na,2025-1,B,3,0,缓考")
    rows = await registrar.export("grades")
    assert [(row["grade"], row["outcome"]) for row in rows] == [(80, "passed"), (None, "no_result")]


async def test_terms_are_in_time_order(registrar):
    terms = ["Fall 2024", "Summer 2024", "Spring 2024"]
    await registrar.sync(GRADES + "".join(f"\na,{term},{term[:2]},3,70" for term in terms))
    assert [row["term"] for row in await registrar.export("standing")] == terms[::-1]
    assert (await registrar.read(documents.CATALOGUE)).coming_term == "Spring 2025"


async def test_summer_is_not_the_coming_term_unless_asked_for(registrar):
    terms = ["Spring 2024", "Summer 2024", "Fall 2024", "Spring 2025"]
    await registrar.sync(
        GRADES + "".join(f"\na,{term},C{terms.index(term)},3,70" for term in terms)
    )
    assert (await registrar.read(documents.CATALOGUE)).coming_term == "Fall 2025"
    registrar.configure('[calendar]\ncoming_term = "summer 2025"')
    await registrar.sync()
    assert (await registrar.read(documents.CATALOGUE)).coming_term == "Summer 2025"


async def test_level_averages_share_a_rank(registrar):
    await registrar.sync(GRADES + class_of(4, "2025-1", "A", [90, 85, 85, 70].__getitem__))
    assert [row["percentile"] for row in await registrar.export("standing")] == [87.5, 50, 50, 12.5]


async def test_a_first_term_has_nothing_before_it_to_change_from(registrar):
    await registrar.sync(GRADES + class_of(10, "2025-1", "A") + "\nnew,2025-2,A,3,70")
    assert [row.term for row in (await registrar.read(documents.STUDENT, "new")).standing] == [
        "2025-2"
    ]


async def test_grades_keep_the_code_that_they_came_with(registrar):
    await registrar.sync(f"{GRADES}\na,2025-1,OLD,3,60\na,2025-2,NEW,3,", RENUMBERED)
    rows = await registrar.export("grades")
    assert [(row["course_id"], row["outcome"]) for row in rows] == [
        ("OLD", "passed"),
        ("NEW", "in_progress"),
    ]


async def test_a_course_passed_under_another_code_is_never_recommended(registrar):
    courses = "course_id,category,same_as\nC,core,\nOLD,elective,\nNEW,elective,OLD"
    courses += "".join(f"\nE{n},elective," for n in range(2))
    taken = [class_of(30, "2025-1", "C"), class_of(10, "2025-1", "NEW")]
    taken += [class_of(10, "2025-1", course, first=20) for course in ("E0", "E1")]
    taken += [class_of(30, "2025-2", "C2"), class_of(5, "2025-2", "OLD", first=10)]
    await registrar.sync(GRADES + "".join(taken), courses, train=True)
    rows = await registrar.export("electives")
    assert {row["course_id"] for row in rows if row["student_id"] in ("s0", "s10")} == {"E0", "E1"}
