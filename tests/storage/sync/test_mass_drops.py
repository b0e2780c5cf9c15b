import random

import pytest

from storage.errors import Doubt
from tests.storage.registrar import Registrar

SEATS = [f"s{student:02},2025-1,{course}" for course in "ABCD" for student in range(40)]
ORDERS = {
    "by course": SEATS,
    "by student": sorted(SEATS),
    "unsorted": random.Random(0).sample(SEATS, len(SEATS)),
}


def roster(seats):
    return "\n".join(["student_id,term,course_id", *seats, ""])


@pytest.fixture
async def registrar(store, tmp_path):
    registrar = Registrar(store, tmp_path)
    await registrar.sync(roster(SEATS))
    return registrar


async def test_one_class_declared_complete_drops_the_term_only_if_the_operator_is_sure(registrar):
    with pytest.raises(Doubt, match=r"(?s)lack 120 of the 160 stored enrolments of 2025-1.*--yes"):
        await registrar.sync(roster(SEATS[:40]), full=True)
    tried = await registrar.sync(roster(SEATS[:40]), full=True, dry_run=True)
    assert "would stop here" in "".join(tried.lines())
    assert len(await registrar.stored("student_id")) == 160
    await registrar.sync(roster(SEATS[:40]), full=True, sure=True)
    assert len(await registrar.stored("student_id")) == 40


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("order", ORDERS)
async def test_a_half_written_roster_is_no_class_list(registrar, order, full):
    with pytest.raises(Doubt, match="cut short"):
        await registrar.sync(roster(ORDERS[order][:112]), full=full)


@pytest.mark.parametrize("full", [False, True])
async def test_a_weeks_ordinary_drops_ask_nothing(registrar, full):
    await registrar.sync(roster(ORDERS["unsorted"][:140]), full=full)
    assert len(await registrar.stored("student_id")) == 140


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("student_id,advisor_id", "s{:02},V"),
        ("term,course_id", "2025-1,C{:02}"),
        ("staff_id,role", "T{},teacher"),
        ("student_id,term,course_id,grade,teacher_id", "s{:02},2024-1,A,70,T"),
    ],
)
async def test_a_few_rows_declared_complete_end_nobody_elses_reach(registrar, header, row):
    rows = [header, *map(row.format, range(40))]
    await registrar.sync("\n".join(rows))
    with pytest.raises(Doubt, match="lack 35 of the 40"):
        await registrar.sync("\n".join(rows[:6]), full=True)


async def test_offerings_that_break_off_withdraw_no_course(registrar):
    rows = ["term,course_id", *(f"2025-2,C{number:02}" for number in range(40))]
    await registrar.sync("\n".join(rows))
    with pytest.raises(Doubt, match="offerings for 2025-2 looks cut short"):
        await registrar.sync("\n".join(rows[:28]))
