"""Gradebooks, from a sync to what students and teachers are told."""

import time

import pytest

from bot.cli.export.command import Table, read_table
from bot.published.cache import DocumentCache
from bot.published.coursework import CHANGES
from bot.sync import outdated
from bot.sync.pipeline import catch_up, undo
from tests.bot.alerts.test_refresh import delivered, flagged, link
from tests.bot.sync.registrar import GRADES, class_of
from tests.support.campus import CLASS_SIZE, FIRST_YEAR, STRONG, WEAK

HEADER = ["student_id", "term", "course_id", "item", "score", "max_score", "weight", "released"]
WEIGHTS = {"Lab 1": 10, "Lab 2": 10, "Lab 3": 10, "Midterm": 30, "Final": 40}


def gradebook(own, course="MATH101", cohort=26, term="2026-1", hidden=(), weights=WEIGHTS):
    """`own` has some students' scores; their classmates have sat as many pieces."""
    sat, rows = max(map(len, own.values())), []
    for place in range(CLASS_SIZE):
        id_ = f"S{cohort}{place:02}"
        scores = own.get(id_, [68 + (7 * place + 3 * at) % 25 for at in range(sat)])
        for item, score in zip(WEIGHTS, [*scores, *[""] * 5], strict=False):
            shown = "no" if item in hidden else "yes"
            rows.append([id_, term, course, item, score, 100, weights.get(item, ""), shown])
    return rows


async def versions(campus):
    return (await DocumentCache(campus.store).latest()).versions


async def risks(campus):
    return {(row[0], row[2]): row[-1] for row in await read_table(campus.settings, Table.FORECASTS)}


async def test_a_gradebook_flags_a_first_year_and_retrains_nothing(campus):
    await link(campus, "teacher:T3")
    before, others = await versions(campus), await risks(campus)
    await campus.sync(gradebook({FIRST_YEAR: [55, "", ""]}), HEADER)
    after, now = await versions(campus), await risks(campus)
    assert [layer for layer in after if after[layer] != before[layer]] == ["coursework"]
    assert now[FIRST_YEAR, "MATH101"] > 0.6 and now[WEAK, "STAT201"] == others[WEAK, "STAT201"]
    assert {(FIRST_YEAR, "MATH101"), (WEAK, "STAT201")} <= await flagged(campus)
    reason = "2 of the last 3 assignments are missing, most recently Lab 3"
    assert reason in (await delivered(campus))["teacher:T3"].text
    own = (await campus.ask(f"student:{FIRST_YEAR}", "/forecast MATH101")).text
    assert reason in own and "hand in Lab 3" in own and "guess" not in own
    states = [
        r[3:] for r in await read_table(campus.settings, Table.COURSEWORK) if r[0] == FIRST_YEAR
    ]
    assert states[:2] == [("Lab 1", 55, 100, "marked"), ("Lab 2", None, 100, "missing")]
    changes = await (await DocumentCache(campus.store).latest()).get(CHANGES)
    assert [c.newly_missing for c in changes.students if c.newly_missing] == [("Lab 2", "Lab 3")]

    await undo(campus.settings)
    assert await risks(campus) == others and (await versions(campus))["models"] == before["models"]
    assert (FIRST_YEAR, "MATH101") not in await flagged(campus)


async def test_teachers_hear_of_a_recovery_and_not_of_each_import(campus):
    await link(campus, "teacher:T3")
    told = []
    for lab in ([55, ""], [56, ""], [54, ""], [55, 90, 88], [55, 90, 85], [55, 90, 86]):
        await campus.sync(gradebook({FIRST_YEAR: lab}), HEADER)
        digest = (await delivered(campus)).get("teacher:T3")
        told.append(digest.text if digest and FIRST_YEAR in digest.text else "")
    assert [bool(text) for text in told] == [True, False, False, True, False, False]
    assert "has recovered" in told[3] or "have recovered" in told[3]


async def test_one_course_leaves_the_others_as_they_were(campus):
    await campus.sync(gradebook({STRONG: [20, 30, ""]}, "CS201", 25, weights={}), HEADER)
    await campus.sync(gradebook({STRONG: [25, "", ""]}, "STAT201", 25), HEADER)
    assert {(STRONG, "CS201"), (STRONG, "STAT201")} <= await flagged(campus)
    own = (await campus.ask(f"student:{STRONG}", "/forecast")).text
    assert "In Algorithms, the weights of the work are a guess" in own
    assert "missing" not in (await campus.ask("teacher:T2", f"/atrisk id={WEAK}")).text
    assert "2 of the last 3" not in (await campus.ask("teacher:T2", "/atrisk")).text
    await campus.ask(f"student:{STRONG}", "/privacy off")
    await campus.sync(gradebook({STRONG: [5, "", ""]}, "STAT201", 25), HEADER)
    assert STRONG not in {student for student, _ in {*await risks(campus), *await flagged(campus)}}


async def test_nothing_that_a_student_sees_depends_on_an_unreleased_score(campus):
    await link(campus, "teacher:T1")
    seen, staff = [], []
    for midterm in (98, 3):
        rows = gradebook({STRONG: [70, 72, 71, midterm]}, "STAT201", 25, hidden=["Midterm"])
        await campus.sync(rows, HEADER)
        await delivered(campus)
        questions = ("/forecast", "/forecast STAT201", "/electives", "/me", "/privacy")
        seen.append([(await campus.ask(f"student:{STRONG}", each)).text for each in questions])
        staff.append((STRONG, "STAT201") in await flagged(campus))
    assert seen[0] == seen[1] and staff == [False, True]
    assert "not released yet" in seen[0][-1]


@pytest.mark.slow
async def test_past_gradebooks_are_learned_from_and_reported(campus):
    past = [gradebook({"": [0] * 5}, cohort=year, term=f"20{year}-1") for year in (24, 25)]
    before = await versions(campus)
    await campus.sync([*past[0], *past[1]], HEADER)
    assert (await versions(campus))["models"] != before["models"]
    assert "50%: off by" in (await campus.ask("teacher:T3", "/accuracy")).text


async def test_a_due_date_passes_without_a_new_file(campus, monkeypatch):
    rows = [[*row, "2099-05-01"] for row in gradebook({FIRST_YEAR: [""]})]
    await campus.sync(rows, [*HEADER, "due"])
    assert not await outdated.is_behind(campus.store)
    assert (FIRST_YEAR, "MATH101") not in await flagged(campus)
    monkeypatch.setattr(time, "time", lambda: 4.1e9)
    await catch_up(campus.store, campus.settings)
    assert (FIRST_YEAR, "MATH101") in await flagged(campus)
    assert not await outdated.is_behind(campus.store)


async def test_a_university_with_no_past_at_all(registrar):
    scores = class_of(20, "2026-1", "A", lambda n: f"{20 if n == 0 else 70 + n},100")
    await registrar.sync(
        GRADES + class_of(20, "2026-1", "A", ""),
        "student_id,term,course_id,item,score,max_score" + scores,
        train=True,
    )
    found = {row["student_id"]: row["fail_risk"] for row in await registrar.export("forecasts")}
    assert len(found) == 20 and found["s0"] > 0.35 > found["s1"] > found["s19"]
