"""The tidy coursework file: reading, replacing, undoing and erasing."""

from datetime import datetime

import pytest
from sqlalchemy import func, select

from storage.errors import Refusal
from storage.gradebooks import changes
from storage.gradebooks.changes import Change, Upload
from storage.gradebooks.loading import load
from storage.gradebooks.teaching import carry_out, taught
from storage.gradebooks.versions import Section, revisions
from storage.records.erasure import erase
from storage.records.state import read_state
from storage.sync.undo import UNDO_LEVELS, undo_latest
from storage.tables.gradebooks import gradebooks
from tests.storage.registrar import rows

TIDY = "student_id,term,course_id,item,score"
ROSTER = "student_id,term,course_id,section\n" + "".join(
    f"{section}{n},2025-1,CS1,{section}\n" for section in "ab" for n in range(4)
)


def book(section, item, score, course="CS1"):
    return TIDY + "".join(f"\n{section}{n},2025-1,{course},{item},{score}" for n in range(4))


async def held(registrar, columns="section item score"):
    return sorted(set(rows(await load(registrar.store), columns)), key=str)


async def test_every_column_comes_back_as_it_was_meant(registrar):
    await registrar.sync(
        ROSTER,
        f"""
        {TIDY},max_score,weight,due,released
        a0,2025-1,CS1,Quiz,"7,5",10,20%,2025-10-01,
        a1,2025-1,CS1,Quiz,EX,10,20%,8.10.2025 17:00,
        a2,2025-1,CS1,Quiz,85%,10,20%,"Oct 1, 2025",
        a0,2025-1,CS1,Essay,Needs Grading,,,,no
        a1,2025-1,CS1,Essay,,,,,no
        a1,2025-1,CS1,Total,91,,,,
        """,
    )
    frame = await load(registrar.store, time_zone="Asia/Taipei")
    end, five = (
        datetime.fromisoformat(f"2025-10-{when}+08:00").timestamp()
        for when in ("01T23:59:59", "08T17:00")
    )
    assert rows(frame, "student_id item position score mark max_score weight due released") == [
        ("a0", "Essay", 1, None, "submitted", None, None, None, False),
        ("a0", "Quiz", 0, 7.5, "", 10, 20, end, True),
        ("a1", "Essay", 1, None, "", None, None, None, False),
        ("a1", "Quiz", 0, None, "excused", 10, 20, five, True),
        ("a2", "Quiz", 0, 8.5, "", 10, 20, end, True),
    ]
    assert set(await registrar.stored("outcome")) == {"pending"}


async def test_a_newer_gradebook_replaces_only_its_own_section(registrar):
    await registrar.sync(ROSTER, book("a", "Quiz", 5), book("b", "Quiz", 6))
    await registrar.sync(book("a", "Essay", 7).replace("2025-1", "2025/1"))
    assert await held(registrar) == [("a", "Essay", 7), ("b", "Quiz", 6)]
    assert not (await registrar.sync(book("a", "Essay", "7.0"))).changed


async def test_a_student_who_sits_in_does_not_replace_their_own_sections_gradebook(registrar):
    await registrar.sync(ROSTER, book("b", "Quiz", 6))
    await registrar.sync(book("a", "Essay", 7) + "\nb0,2025-1,CS1,Essay,1")
    of_b = [row for row in await held(registrar, "student_id item") if row[0] >= "b"]
    assert of_b == [("b0", "Essay"), ("b1", "Quiz"), ("b2", "Quiz"), ("b3", "Quiz")]


async def test_only_the_changed_course_and_no_record_table_gets_a_new_revision(registrar):
    async def now():
        async with registrar.store.read() as connection:
            return await read_state(connection), await revisions(registrar.store)

    await registrar.sync(ROSTER, book("a", "Quiz", 5), book("a", "Quiz", 5, "MA1"))
    state, tokens = await now()
    await registrar.sync(book("a", "Quiz", 6))
    later, later_tokens = await now()
    assert later.revision_of("attempts") == state.revision_of("attempts")
    assert later.revision_of("coursework") != state.revision_of("coursework")
    assert [at for at in tokens if tokens[at] != later_tokens[at]] == [("2025-1", "CS1")]
    assert set((await load(registrar.store, [("2025-1", "MA1")]))["course_id"]) == {"MA1"}
    await undo_latest(registrar.store)
    assert (await now())[1] == tokens


async def test_daily_gradebooks_do_not_push_the_registrars_sync_out_of_undo(registrar):
    await registrar.sync(ROSTER)
    await registrar.sync("student_id,term,course_id,grade\na0,2025-1,CS1,10")
    for day in range(UNDO_LEVELS + 5):
        await registrar.sync(book("a", "Quiz", day))
    async with registrar.store.read() as connection:
        assert await connection.scalar(select(func.count(gradebooks.c.id))) == UNDO_LEVELS + 1
    assert "gradebooks: 0 added, 1 changed" in await undo_latest(registrar.store)
    said = await undo_latest(registrar.store, keep_gradebooks=True)
    assert "grades and enrolments" in said and "came after it stay" in said
    assert set(await registrar.stored("outcome")) == {"pending"}
    assert await held(registrar) == [("a", "Quiz", UNDO_LEVELS + 3)]


async def test_an_erased_student_comes_back_with_neither_undo_nor_a_later_file(registrar):
    await registrar.sync(ROSTER, book("a", "Quiz", 5))
    await registrar.sync(book("a", "Quiz", 6))
    tokens = await revisions(registrar.store)
    await erase(registrar.store, "a0")
    assert await revisions(registrar.store) != tokens
    await undo_latest(registrar.store)
    assert await held(registrar, "student_id") == ["a1", "a2", "a3"]
    assert (await registrar.sync(book("a", "Quiz", 7))).changes.erased_students == 1
    assert await held(registrar, "student_id") == ["a1", "a2", "a3"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a0,2025-1,CS1,Essay,8o,", "an unreadable score"),
        ("a0,2025-1,CS1,Quiz,9,", "different scores"),
        ("a0,2025-1,CS1,Essay,8,01/02/2025", "an unreadable due date"),
    ],
)
async def test_a_bad_row_keeps_its_whole_course_out(registrar, tmp_path, row, cause):
    file = f"{TIDY},due\na0,2025-1,CS1,Quiz,5,\na1,2025-1,CS1,Quiz,5,\na0,2025-1,MA1,Quiz,5,\n{row}"
    with pytest.raises(Refusal, match=cause):
        await registrar.sync(file)
    await registrar.sync(file, set_aside=tmp_path / "aside.csv")
    assert await held(registrar, "course_id") == ["MA1"]
    assert (tmp_path / "aside.csv").read_text().count("CS1") == 3


async def test_a_teachers_upload_outlasts_an_unchanged_source_until_it_is_taken_back(registrar):
    async def ask_for(change, scores=()):
        await changes.draft(store, "T1", [(change, scores)])
        await changes.confirm(store, "T1", change.id)
        async with store.write() as connection:
            own = await taught(connection, "2025-1", ["CS1"], {"a0", "a1", "a2", "a3"})
            assert await carry_out(connection, change, "T1", own)
            await changes.conclude(connection, change.id, "done")
            return (await taught(connection, "2025-1", ["CS1"], own.roll)).latest_upload("T1")

    store, files = registrar.store, (book("a", "Quiz", 5), book("b", "Quiz", 6))
    await registrar.sync(ROSTER, *files)
    upload = Upload("", ((Section("2025-1", "CS1", "a"), (("Essay", "", "", "", ""),)),), (), ())
    at = await ask_for(
        Change("2025-1", "CS1", upload, weights={"Essay": 30}), [("a0", 0, "0", "7")]
    )
    assert not (await registrar.sync(*files)).changed
    assert await held(registrar, "section item weight") == [("a", "Essay", 30), ("b", "Quiz", None)]
    await ask_for(Change("2025-1", "CS1", take_back=at))
    assert await held(registrar) == [("a", "Quiz", 5), ("b", "Quiz", 6)]


async def test_two_files_that_disagree_are_refused(registrar):
    with pytest.raises(Refusal, match='different scores for "Quiz"'):
        await registrar.sync(book("a", "Quiz", 5), book("a", "Quiz", 6))
    assert (await load(registrar.store)).empty


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        ('41,"2,000",45951', (41, 2000)),
        ('"1.250,5",2.000,21.10.2025', (1250.5, 2000)),
        ('"1 250,5",2 000,2025年10月21日', (1250.5, 2000)),
        ("7.125,10.000,10/21/2025", (7.125, 10)),
    ],
)
async def test_numbers_and_dates_as_spreadsheets_save_them(registrar, cells, meant):
    await registrar.sync(f"{TIDY},max_score,due\na0,2025-1,CS1,Essay,{cells}")
    due = datetime.fromisoformat("2025-10-21T23:59:59Z").timestamp()
    assert await held(registrar, "score max_score due") == [(*meant, due)]


async def test_an_id_that_lost_its_zeros_is_the_enrolled_students(registrar):
    await registrar.sync(
        "student_id,term,course_id\n007,2025-1,CS1", f"{TIDY}\n7,2025-1,CS1,Quiz,5"
    )
    assert await held(registrar, "student_id") == ["007"]


async def test_scores_that_are_due_but_name_no_item_are_not_results(registrar):
    with pytest.raises(Refusal, match="suggests coursework"):
        await registrar.sync("student_id,term,course_id,score,due\na0,2025-1,CS1,41,2025-10-21")
