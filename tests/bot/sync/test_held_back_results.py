import pandas as pd
import pytest

from benchmarks.support.universities import university_from
from bot.published import documents
from bot.sync.pipeline import republish, undo
from bot.sync.publish import held_back_results
from bot.sync.publish.course_results import course_results
from storage.database import open_store
from storage.records.erasure import erase
from tests.bot.sync.registrar import GRADES, class_of
from tests.engine.academic.tables import sitting, together


def shown_after(before, now):
    earlier = held_back_results.from_documents(
        held_back_results.to_documents(held_back_results.live_results(university_from(before)))
    )
    university = university_from(now)
    live = held_back_results.live_results(university)
    held = held_back_results.settle(earlier, live, university)
    return dict(course_results(held_back_results.first_marks(live if held is None else held)))["C"]


def in_programs(**grades):
    return together(
        *(
            sitting("2025-1", len(marks), grade=marks, first=100 * index, program=program)
            for index, (program, marks) in enumerate(grades.items())
        )
    )


@pytest.mark.parametrize(("changed", "average"), [(1, 70), (9, 70), (10, 80)])
def test_results_move_only_once_ten_students_differ(changed, average):
    now = in_programs(CS=[90] * changed + [70] * (20 - changed))
    assert shown_after(in_programs(CS=[70] * 20), now).overall.average == average


def test_ten_changes_in_one_programme_do_not_release_one_in_another():
    now = in_programs(CS=[90] * 10, LAW=[90] + [70] * 9)
    results = shown_after(in_programs(CS=[70] * 10, LAW=[70] * 10), now)
    assert (results.by_program["CS"].average, results.by_program["LAW"].average) == (90, 70)
    assert results.overall.average == 80


def test_ten_resits_do_not_release_one_late_first_mark():
    before = in_programs(CS=[50] * 20)
    resits = sitting("2025-1", 10, attempt=2, program="CS")
    late = sitting("2025-1", 1, first=20, program="CS")
    assert shown_after(before, together(before, resits, late)).overall.students == 20


def test_ten_passes_without_a_mark_do_not_release_one_late_mark():
    before = in_programs(CS=[50] * 20)
    exempt = sitting("2025-1", 10, grade=None, first=30, outcome="passed", program="CS")
    late = sitting("2025-1", 1, first=20, program="CS")
    assert shown_after(before, together(before, exempt, late)).overall.students == 20


def test_small_programmes_move_together():
    before, now = (in_programs(CS=[mark] * 5, LAW=[mark] * 5) for mark in (70, 80))
    results = shown_after(before, now)
    assert (results.overall.average, results.by_program) == (80, {})


@pytest.mark.parametrize("passes", [(30, 3), (30, 12), (12, 12, 4, 4), (25, 25, 9, 9), (9,)])
@pytest.mark.parametrize("fails", [(0, 0, 0, 0), (12, 1, 0, 0), (12, 12, 3, 3), (3, 10, 5, 5)])
def test_no_small_count_follows_by_subtraction(passes, fails):
    marks = [
        ("C", f"P{index}", grade, outcome)
        for index, counts in enumerate(zip(passes, fails, strict=False))
        for count, grade, outcome in zip(counts, (70, 30), ("passed", "failed"), strict=True)
        for _ in range(count)
    ]
    frame = pd.DataFrame(marks, columns=["course_id", "program", "grade", "outcome"])
    results = dict(course_results(frame))["C"]
    assert (results.overall is None) == (len(marks) < 10)
    parts = list(results.by_program.values())
    counts = [part.students for part in parts]
    if whole := results.overall:
        counts += [whole.students, whole.students - sum(counts)]
        rated = [part for part in parts if part.fail_rate is not None]
        splits = [(round(p.students * p.fail_rate), p.students) for p in rated]
        if whole.fail_rate is not None:
            failed = round(whole.students * whole.fail_rate)
            rest = failed - sum(s[0] for s in splits), whole.students - sum(s[1] for s in splits)
            splits += [(failed, whole.students), rest]
        counts += [count for failed, size in splits for count in (failed, size - failed)]
    assert all(count == 0 or count >= 10 for count in counts)


@pytest.mark.slow
async def test_the_chat_s_statistics_hide_a_late_grade_until_they_are_rebuilt(registrar):
    def later(number):
        return 50 + number + number * 7 % 11

    async def statistics():
        results = await registrar.read(documents.COURSE_RESULTS, "B")
        return results, await registrar.read(documents.ASSOCIATIONS)

    first = class_of(41, "2025-1", "A") + class_of(40, "2025-2", "B", later)
    await registrar.sync(GRADES + first, train=True)
    before = await statistics()
    await registrar.sync(f"{GRADES}\ns40,2025-2,B,3,12", train=True)
    assert await statistics() == before
    assert [row["students"] for row in await registrar.export("associations")] == [41]

    await undo(registrar.settings)
    assert await statistics() == before
    async with open_store(registrar.store_url) as store:
        await erase(store, "s0")
        await republish(store, registrar.settings)
    assert "s0" not in (await registrar.read(documents.HELD_BACK, "B")).student_id
    assert (await statistics())[0].overall.students == 39
