import csv

import pytest
from sqlalchemy import select

from storage.errors import Refusal
from storage.importing.options import Grading, Importing
from storage.records import bulk_rows, loading
from storage.records.erasure import erase, erased_ids
from storage.sync.undo import UNDO_LEVELS, undo_latest
from storage.tables import metadata
from tests.storage.registrar import HEADER, export

ROSTER = "student_id,term,course_id"


def one(grade, student="1"):
    return f"{HEADER}\n{student},2025-1,A,{grade}"


async def test_a_later_result_replaces_the_same_attempt_and_a_resit_does_not(registrar):
    await registrar.sync(one(50))
    await registrar.sync(one(55))
    await registrar.sync(f"{HEADER},attempt\n1,2025-1,A,70,2")
    assert await registrar.stored("attempt grade") == [(1, 55), (2, 70)]


@pytest.mark.parametrize("blank", [one(""), one("NA"), one("IP"), f"{ROSTER}\n1,2025-1,A"])
async def test_a_blank_never_replaces_a_result(registrar, blank):
    await registrar.sync(f"{HEADER},credits\n1,2025-1,A,80,3")
    assert not (await registrar.sync(blank, full=True)).changed
    assert await registrar.stored("grade credits") == [(80, 3)]


async def test_a_deferred_exams_mark_replaces_its_flag_too(registrar):
    await registrar.sync(f"{HEADER},status,teacher_id\n1,2025-1,A,0,缓考,T")
    await registrar.sync(one(80))
    assert await registrar.stored("grade outcome teacher_id") == [(80, "passed", "T")]


async def test_absence_removes_nothing_even_under_a_file_name_used_before(registrar, tmp_path):
    await registrar.sync(export(tmp_path, one("", "1"), "class.csv"))
    await registrar.sync(export(tmp_path, one("", "2"), "class.csv"))
    assert await registrar.stored("student_id") == ["1", "2"]


async def test_a_full_sync_drops_only_enrolments_and_only_in_its_terms(registrar):
    await registrar.sync(f"{HEADER}\n1,2025-1,A,\n2,2025-1,A,80\n3,2025-1,A,W\n4,2025-2,A,")
    report = await registrar.sync(f"{ROSTER}\n5,2025-1,A", full=True)
    assert await registrar.stored("student_id") == ["2", "3", "4", "5"]
    assert "1 added, 0 changed, 1 dropped" in report.changes.summary


async def test_a_full_sync_ends_the_reach_that_it_no_longer_gives(registrar):
    before = (
        f"{HEADER},teacher_id\n1,2025-1,A,80,T1\n2,2025-1,A,70,T1\n2,2024-1,A,50,T1",
        "student_id,name,advisor_id\n1,Ann,V1\n2,Bo,V1\n3,Cy,V1",
        "term,course_id,teacher_id\n2025-1,A,T1\n2025-1,B,T1\n2024-1,B,T1",
        "staff_id,role,program\nV1,advisor,CS\nV2,advisor,CS",
    )
    after = (
        f"{HEADER},teacher_id\n1,2025-1,A,80,",
        "student_id,advisor_id\n1,\n2,V2",
        "term,course_id,teacher_id\n2025-1,A,T2",
        "staff_id,role,program\nV2,advisor,CS",
    )
    await registrar.sync(*before)
    await registrar.sync(*after)
    assert await registrar.stored("advisor_id", "students") == ["", "V1", "V2"]
    await registrar.sync(*after, full=True)
    assert await registrar.stored("grade teacher_id") == [(50, "T1"), (70, ""), (80, "")]
    assert await registrar.stored("name advisor_id", "students") == [
        ("Ann", ""), ("Bo", "V2"), ("Cy", ""),
    ]  # fmt: skip
    offerings = await registrar.stored("term course_id teacher_id", "offerings")
    assert offerings == [("2024-1", "B", "T1"), ("2025-1", "A", "T2")]
    assert await registrar.stored("staff_id", "staff") == ["V2"]


async def test_a_full_grades_file_says_nothing_of_advisors(registrar):
    await registrar.sync("student_id,advisor_id\n1,V", "staff_id,role\nV,advisor")
    await registrar.sync(one(80), full=True)
    assert await registrar.stored("advisor_id", "students") == ["V"]
    assert await registrar.stored("staff_id", "staff") == ["V"]


async def test_the_last_syncs_files_are_not_read_again_but_earlier_ones_are(registrar, tmp_path):
    a, b = export(tmp_path, one(50)), export(tmp_path, one(60))
    await registrar.sync(a)
    revision = await loading.revision(registrar.store)
    assert (await registrar.sync(a)).batch is None
    assert await loading.revision(registrar.store) == revision
    await registrar.sync(b)
    await registrar.sync(a)
    assert await registrar.stored("grade") == [50]
    await undo_latest(registrar.store)
    assert (await registrar.sync(a)).changed


async def test_a_dry_run_shows_the_changes_and_stores_none(registrar, tmp_path):
    await registrar.sync(f"{HEADER}\n1,2025-1,A,50\n2,2025-1,A,")
    file = export(tmp_path, f"{HEADER}\n1,2025-1,A,60\n3,2025-1,A,70")
    said = "\n".join((await registrar.sync(file, full=True, dry_run=True)).lines())
    assert "1 added, 1 changed, 1 dropped" in said
    assert 'grade "50" to "60"' in said
    assert await registrar.stored("student_id grade") == [("1", 50), ("2", None)]
    assert (await registrar.sync(file, full=True)).changed


async def test_undo_takes_back_one_changing_sync_at_a_time(registrar):
    await registrar.sync(f"{HEADER}\n1,2025-1,A,50\n2,2025-1,A,")
    await registrar.sync(one(60), full=True)
    await registrar.sync(one(70), one(70, "3"))
    await registrar.sync(one(70))
    seen = {await loading.revision(registrar.store)}
    for expected in ([("1", 60)], [("1", 50), ("2", None)], []):
        await undo_latest(registrar.store)
        assert await registrar.stored("student_id grade") == expected
        seen.add(await loading.revision(registrar.store))
    assert len(seen) == 4
    with pytest.raises(Refusal, match="no sync to undo"):
        await undo_latest(registrar.store)


async def test_syncs_beyond_the_undo_levels_stay_for_good(registrar):
    for grade in range(UNDO_LEVELS + 1):
        await registrar.sync(one(grade))
    for _ in range(UNDO_LEVELS):
        await undo_latest(registrar.store)
    await registrar.sync(one(90, "2"))
    await undo_latest(registrar.store)
    assert await registrar.stored("student_id grade") == [("1", 0)]


async def test_erasure_outlasts_syncs_and_undo_and_leaves_only_the_id(registrar, store):
    files = ("student_id,name,origin\nX9,Ann,Oslo", "student_id,term,visits\nX9,2025-1,3")
    await registrar.sync(one(50, "X9"), one(80), *files)
    await registrar.sync(one(60, "X9"))
    assert await erase(store, "X9")
    await undo_latest(store)
    assert not (await registrar.sync(one(70, "X9"), *files)).changed
    async with store.read() as connection:
        dump = {
            name: (await connection.execute(select(t))).all() for name, t in metadata.tables.items()
        }
    assert [name for name, rows in dump.items() if "X9" in str(rows)] == ["erased_students"]
    assert await erased_ids(store) == ["X9"]
    assert await registrar.stored("student_id", "students") == ["1"]


async def test_a_failure_half_way_leaves_the_old_state(registrar, monkeypatch):
    await registrar.sync(one(50))
    add = bulk_rows.add

    async def failing(connection, table, *rest):
        if table.name == "students":
            raise OSError("disk full")
        await add(connection, table, *rest)

    monkeypatch.setattr(bulk_rows, "add", failing)
    with pytest.raises(OSError, match="disk full"):
        await registrar.sync(one(60), "student_id,name\n1,Ann")
    assert await registrar.stored("grade") == [50]


async def test_rows_set_aside_come_back_as_a_file_that_can_be_synced(registrar, tmp_path):
    await registrar.sync(one("", "2"))
    content, aside = f"{one(80)}\n2,2025-1,A,=cmd()", tmp_path / "aside.csv"
    with pytest.raises(Refusal):
        await registrar.sync(content)
    await registrar.sync(export(tmp_path, content, "t.csv"), set_aside=aside, full=True)
    assert await registrar.stored("student_id grade") == [("1", 80), ("2", None)]
    _, row = csv.reader(aside.read_text(encoding="utf-8-sig").splitlines())
    assert row == ["2", "2025-1", "A", "'=cmd()", "t.csv", "3", "an unknown grade"]
    await registrar.sync(export(tmp_path, aside.read_bytes().replace(b"'=cmd()", b"75")))
    assert await registrar.stored("grade") == [75, 80]


async def test_setting_aside_overwrites_no_other_file(registrar, tmp_path):
    with pytest.raises(Refusal, match="already holds something else"):
        await registrar.sync(one("?"), set_aside=export(tmp_path, one(80)))


async def test_a_term_keeps_its_first_spelling(registrar):
    await registrar.sync(f"{HEADER}\n1,Fall 2024,A,50")
    await registrar.sync(f"{HEADER}\n1,FA2024,A,60\n1,2024 fall,B,70")
    assert await registrar.stored("term grade") == [("Fall 2024", 60), ("Fall 2024", 70)]


async def test_ids_that_lost_their_zeros_make_no_second_student(registrar):
    await registrar.sync(one(50, "007"))
    with pytest.raises(Refusal, match=r"`student_id = 3` under \[exports.id_digits\]"):
        await registrar.sync(one(60, "7"))
    registrar.importing = Importing(id_digits={"student_id": 3})
    await registrar.sync(one(60, "7"))
    assert await registrar.stored("student_id grade") == [("007", 60)]


async def test_many_rows_arrive_whole(registrar):
    registrar.grading = Grading(scale="percent")
    await registrar.sync(
        HEADER + "".join(f"\ns{n:03},2025-{n % 2 + 1},A,{n % 101}" for n in range(123))
    )
    assert await registrar.stored("student_id grade") == [(f"s{n:03}", n % 101) for n in range(123)]


async def test_rows_set_aside_keep_their_own_headers_and_their_groups_student(registrar, tmp_path):
    grouped = "学号,学期,课程号,成绩\n2,2025-1,A,60\n,,B,?\n3,2025-1,A,61\n,,B,62"
    report = await registrar.sync(one("?"), grouped, set_aside=tmp_path / "aside.csv")
    assert [file.name for file in report.set_aside] == ["aside.csv", "aside-2.csv"]
    mended = [export(tmp_path, file.read_bytes().replace(b"?", b"75")) for file in report.set_aside]
    await registrar.sync(*mended)
    stored = await registrar.stored("student_id course_id grade")
    assert [row[:2] for row in stored if row[2] == 75] == [("1", "A"), ("2", "B")]


async def test_a_fail_that_earned_no_credits_still_weighs_as_its_course(registrar):
    await registrar.sync(
        f"{HEADER},STC_CMPL_CRED\n1,2025-1,A,40,0\n2,2025-1,A,80,3\n2,2025-1,B,80,0"
    )
    assert await registrar.stored("course_id credits") == [("A", 3), ("A", 3), ("B", 0)]


async def test_a_code_that_differs_from_a_stored_one_only_in_case_is_told(registrar):
    await registrar.sync(one(50))
    report = await registrar.sync(f"{HEADER}\n1,2025-2,a,70")
    assert '"a" looks like the stored "A"' in "".join(report.lines())


async def test_a_stray_term_is_known_by_the_stored_ones(registrar):
    await registrar.sync(HEADER + "".join(f"\n{n},2025-1,A," for n in range(5)))
    with pytest.raises(Refusal, match='far beyond the others, "2052-1"'):
        await registrar.sync(f"{HEADER}\n1,2052-1,A,")


async def test_a_mark_under_its_end_term_completes_a_year_long_enrolment(registrar):
    await registrar.sync(f"{HEADER},end_term\n1,2024-1,Y,,2024-2\n2,2024-1,Y,,2024-2")
    await registrar.sync(f"{HEADER}\n1,2024-2,Y,80")
    assert await registrar.stored("student_id term grade outcome") == [
        ("1", "2024-1", 80, "passed"),
        ("2", "2024-1", None, "pending"),
    ]
