import csv
import io

import pytest
from typer.testing import CliRunner

from bot.cli.__main__ import cli
from bot.published import documents
from bot.sync.pipeline import undo
from storage import publishing
from storage.accounts.privacy import set_opt_out
from storage.database import Busy, open_store
from storage.errors import Refusal
from tests.bot.sync.registrar import GRADES, Registrar, class_of

RETAKEN = f"{GRADES}\na,2025-1,A,3,50\na,2025-2,A,3,80"
UNDER_WAY = GRADES + "".join(
    [
        class_of(30, "2025-1", "A"),
        class_of(30, "2025-2", "B", lambda number: 45 + number + number * 7 % 11),
        class_of(30, "2026-1", "C", ""),
    ]
)


async def average(registrar):
    return (await registrar.read(documents.STUDENT, "a")).standing[-1].average


async def test_a_sync_with_nothing_new_publishes_nothing(registrar):
    assert (await registrar.sync(RETAKEN)).published
    again = await registrar.sync(RETAKEN)
    assert not again.published
    assert any("Coming term: 2026-1" in line for line in again.lines)


async def test_a_changed_rule_needs_no_new_export(registrar):
    await registrar.sync(RETAKEN)
    registrar.configure('[grading]\nretake = "all"')
    await registrar.sync()
    assert await average(registrar) == 65


async def test_a_dry_run_changes_nothing(registrar):
    await registrar.sync(RETAKEN)
    await registrar.sync(f"{GRADES}\na,2025-2,A,3,90", dry_run=True)
    assert not (await registrar.sync()).published
    assert await average(registrar) == 80


@pytest.mark.slow
async def test_undo_publishes_the_earlier_state_down_to_an_empty_one(tmp_path, store_url):
    registrar = Registrar(tmp_path, store_url)
    await registrar.sync(RETAKEN, train=True)
    await registrar.sync(f"{GRADES}\na,2025-2,A,3,90")
    assert await average(registrar) == 90
    await undo(registrar.settings)
    assert await average(registrar) == 80
    await undo(registrar.settings)
    assert await registrar.read(documents.STUDENT, "a") is None
    assert await registrar.export("standing") == []


@pytest.mark.slow
async def test_the_next_sync_mends_a_crash_before_publication(registrar, monkeypatch):
    async def crash(*arguments):
        raise RuntimeError

    correction = f"{GRADES}\na,2025-2,A,3,90"
    await registrar.sync(RETAKEN)
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(publishing, "publish", crash)
        await registrar.sync(correction)
    assert await average(registrar) == 80
    await registrar.sync(correction)
    assert await average(registrar) == 90


async def test_a_second_sync_at_the_same_moment_is_refused(registrar):
    async with open_store(registrar.store_url) as store, store.lock("sync"):
        with pytest.raises(Busy):
            await registrar.sync(RETAKEN)
    assert await registrar.export("grades") == []


async def test_a_term_in_the_settings_that_does_not_exist_is_refused(registrar):
    await registrar.sync(RETAKEN)
    registrar.configure('[calendar]\ncurrent_term = "soon"')
    with pytest.raises(Refusal, match=r"calendar\.current_term"):
        await registrar.sync()


async def test_a_sync_that_fails_after_its_import_says_that_the_rows_are_stored(registrar):
    registrar.configure('[calendar]\ncurrent_term = "2025-9"')
    with pytest.raises(Refusal, match=r"(?s)calendar\.current_term.*rows were stored"):
        await registrar.sync(RETAKEN)


async def test_a_listed_activity_column_that_no_file_has_is_reported(registrar):
    registrar.configure('[forecast]\nactivity_columns = ["librray", "visits"]')
    outcome = await registrar.sync(RETAKEN, "student_id,term,visits\na,2025-1,3")
    assert "no activity file has: librray." in "".join(outcome.lines)


async def test_a_renumbered_course_goes_by_the_code_and_title_that_ran_last(registrar):
    courses = "course_id,course_title,same_as\nNEW,Modern,OLD\nOLD,Ancient,"
    await registrar.sync(f"{GRADES}\na,2024-1,OLD,3,70\nb,2025-1,NEW,3,70", courses)
    (entry,) = (await registrar.read(documents.CATALOGUE)).courses.values()
    assert (entry.course_id, entry.title) == ("NEW", "Modern")
    assert entry.other_names == ("Ancient", "OLD")


@pytest.mark.slow
async def test_forecasts_are_for_enrolments_that_are_still_current(registrar):
    await registrar.sync(UNDER_WAY + "\ns5,2026-2,D,3,", train=True)
    assert len(await registrar.export("forecasts")) == 30
    outcome = await registrar.sync(f"{GRADES}\ns0,2026-1,C,3,70")
    assert any("as trained before" in line for line in outcome.lines)
    async with open_store(registrar.store_url) as store:
        await set_opt_out(store, "s1", True)
    rows = await registrar.export("forecasts")
    assert {row["student_id"] for row in rows} == {f"s{n}" for n in range(2, 30)}
    assert (await registrar.sync(train=True)).published


async def test_forecasts_come_back_on_a_scale_where_low_is_good(registrar):
    registrar.configure("[grading]\nmin = 0\nmax = 100\npass = 70\nlow_is_good = true")
    await registrar.sync(UNDER_WAY, train=True)
    rows = {row["student_id"]: row for row in await registrar.export("forecasts")}
    strong, weak = rows["s0"], rows["s29"]
    assert strong["low"] < strong["forecast"] < strong["high"]
    assert strong["forecast"] < 60 < 70 < weak["forecast"]
    assert strong["fail_risk"] < weak["fail_risk"]


def test_the_commands_put_data_on_stdout_and_messages_on_stderr(registrar):
    def run(*words):
        result = CliRunner().invoke(cli, ["--config", str(registrar.settings.file), *words])
        assert result.exit_code == 0, result.output
        return result

    file = registrar.write("student_id,course_id,course_title,grade\n=1+1,OLD,Logic,70")
    assert run("sync", str(file), "--no-train", "--term", "2025-1").stdout == ""
    file = registrar.write("student_id,term,course_id,course_title,grade\nb,2025-2,NEW,Logic,")
    said = run("sync", str(file), "--no-train").stderr
    assert "Current term: 2025-2" in said
    assert "NEW same_as OLD" in said
    assert list(csv.reader(io.StringIO(run("export", "grades").stdout))) == [
        ["student_id", "term", "course_id", "credits", "grade", "outcome"],
        ["'=1+1", "2025-1", "OLD", "", "70.0", "passed"],
        ["b", "2025-2", "NEW", "", "", "in_progress"],
    ]
    assert run("export", "alerts").stdout == "teacher_id,student_id,course_id,fail_risk\n"
