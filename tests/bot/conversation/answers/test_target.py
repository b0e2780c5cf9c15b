import random

import pytest

from engine.academic.target import Mark, Prospects
from engine.scale import Scale
from tests.support.college import college_in, first_lines


@pytest.mark.parametrize(
    ("retake", "target", "needed"),
    [("best", 80, "75.0"), ("latest", 70, "55.0"), ("first", 62, "74.5"), ("all", 70, "82.5")],
)
@pytest.mark.slow
async def test_getting_the_marks_that_it_names_gives_that_average(tmp_path, retake, target, needed):
    async with college_in(tmp_path, f'[grading]\nretake = "{retake}"') as college:
        reply = await college.ask("student:a", f"/target {target}")
        assert f"it takes an average of {needed} in 2026-1" in reply.text
        marks = [["a", "2026-1", course, needed, ""] for course in ("MA101", "PH101")]
        college.configure(f'[grading]\nretake = "{retake}"\n[calendar]\ncurrent_term = "2026-2"')
        await college.sync(marks, train=False)
        assert f"Average: {target}.0" in (await college.ask("student:a", "/me")).text


async def test_it_says_what_is_out_of_reach_safe_or_no_mark_here(college):
    expected = {
        "/target 93": "ok | 93 is out of reach in 2026-1: "
        "top marks in every course would give 92.5.",
        "/target 55": "ok | 55 is already safe in 2026-1: even the poorest marks would leave 55.8.",
        "/target": "unclear | Which overall average are you aiming for? The average is 67.0 now.",
    }
    assert await first_lines(college, "student:a", expected) == expected
    for mark in ("3.5", "101", "-1", "mark=nan", "B+"):
        assert (await college.ask("student:a", f"/target {mark}")).status == "unclear"


@pytest.mark.parametrize("retake", ["best", "latest", "first", "all"])
def test_the_needed_mark_is_where_a_search_of_every_mark_finds_it(retake):
    draw = random.Random(1)
    for _ in range(60):
        known = [Mark(course, draw.randint(1, 5), draw.randint(20, 95)) for course in "ABC"]
        awaited = [Mark(course, draw.randint(1, 5), None) for course in draw.sample("ABCDE", 2)]
        prospects = Prospects([*known, *awaited], retake, Scale(0, 100, 60))
        target = draw.randint(40, 85)
        short = [step / 4 for step in range(401) if prospects.average(step / 4) < target - 1e-9]
        needed = prospects.needed(target)
        if 100 in short:
            assert needed is None
        else:
            assert needed == pytest.approx(max(short, default=0), abs=0.25)
