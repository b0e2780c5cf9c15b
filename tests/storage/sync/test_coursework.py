"""Coursework stays out of the results, and what once got in can be taken back."""

import pytest
from typer.testing import CliRunner

from bot.cli.__main__ import cli
from storage.errors import Refusal
from storage.importing.options import Importing
from storage.sync.retraction import retract
from storage.sync.undo import undo_latest
from tests.storage.registrar import HEADER, attempts, export, read

MIDTERM = "student_id,term,course_id,assignment,score" + "".join(
    f"\n{n},2025-1,A,Midterm,{40 + n}" for n in range(3)
)


@pytest.mark.parametrize(
    "lines",
    [
        f"{HEADER},Grade Type | 1,2025-1,A,40,MID",
        f"{HEADER},Grading Period | 1,2025-1,A,40,Progress Report",
        f"{HEADER},考试类型 | 1,2025-1,A,40,月考",
        "学号,姓名,期中,期末,总评 | 1,甲,40,,12",
        f"{HEADER},Type | 1,2025-1,A,40,Quiz 2",
        "student_id,term,course_id,assessment,score | 1,2025-1,A,Essay,40",
        f"{HEADER},Assessment | 1,2025-1,A,40,Project 2",
        f"{HEADER},component | 1,2025-1,A,40,Midterm",
        "学号,学期,课程号,类别,成绩 | 1,2025-1,A,期中考试,40",
        "student_id,term,course_id,Quiz 1 | 1,2025-1,A,8",
        "学号,姓名,期中,作业(60%) | 1,甲,40,80",
        "Student,SIS User ID,Lab 1 (15),Current Score,Final Score | Al,1,9,93,19",
        "ID number,Assignment: Essay (Real),Course total (Real) | 1,40,40",
        "SID,Lab 1,Lab 1 - Max Points | 1,8,10",
        "Student ID,Exam [Total Pts: 100 Score] |17 | 1,40",
    ],
    ids=lambda lines: lines[20:50],
)
def test_coursework_is_taken_as_such_and_never_as_results(tmp_path, lines):
    file = export(tmp_path, lines.replace(" | ", "\n"), "marks.csv")
    batch = read(file, term="2025-1", course="A")
    assert [(part.kind, len(part.frame) > 0) for part in batch.parts] == [("coursework", True)]
    assert "attempts" not in batch.tables
    assert not read(file, kinds={"marks.csv": "ignore"}).parts


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("A_midterm.csv", "coursework"),
        ("A_week6_progress.csv", "coursework"),
        ("grades_after_midterm_break.csv", "grades"),
    ],
)
def test_a_files_name_may_be_all_that_tells(tmp_path, name, kind):
    assert read(export(tmp_path, f"{HEADER}\n1,2025-1,A,40", name)).parts[0].kind == kind
    assert attempts(read(export(tmp_path, f"{HEADER}\n1,2025-1,A,", name)))


@pytest.mark.parametrize("stages", [("W6", "W6"), ("MID", "FIN")])
def test_grades_of_an_unknown_or_mixed_stage_stop_the_sync(tmp_path, stages):
    body = "".join(f"\n{n},2025-1,A,40,{stage}" for n, stage in enumerate(stages))
    file = export(tmp_path, f"{HEADER},Grade Type{body}")
    with pytest.raises(Refusal, match="may be no final grades"):
        read(file)
    assert read(file, columns={"Grade Type": "item"}).parts[0].kind == "coursework"
    assert read(file, columns={"Grade Type": "ignore"}).parts[0].kind == "grades"


def test_an_item_column_that_numbers_the_rows_is_no_coursework(tmp_path):
    assert (
        len(attempts(read(export(tmp_path, f"{HEADER},Item\n1,2025-1,A,40,1\n1,2025-1,B,9,2"))))
        == 2
    )


def test_an_item_that_is_the_final_grade_is_a_result(tmp_path):
    assert len(attempts(read(export(tmp_path, MIDTERM.replace("Midterm", "Final grade"))))) == 3


async def hit(registrar, content=MIDTERM, **importing):
    """As a sync did before it knew coursework."""
    file = export(registrar.folder, content)
    registrar.importing = Importing(columns={"assignment": "ignore"}, **importing)
    await registrar.sync(file)
    registrar.importing = Importing()
    return lambda: retract(registrar.store, [file], registrar.grading, Importing(), False)


async def test_retracted_marks_are_enrolments_again_and_later_results_stay(registrar):
    mend = await hit(registrar, MIDTERM + "\n1,2025-1,A,Quiz,9", duplicates="resits")
    await registrar.sync(f"{HEADER}\n0,2025-1,A,W\n1,2025-1,B,41")
    before = await registrar.stored("student_id course_id outcome")
    await mend()
    assert await registrar.stored("student_id course_id outcome") == [
        ("0", "A", "withdrawn"),
        ("1", "A", "pending"),
        ("1", "B", "failed"),
        ("2", "A", "pending"),
    ]
    await undo_latest(registrar.store)
    assert await registrar.stored("student_id course_id outcome") == before


async def test_a_final_grade_that_equals_the_midterm_is_not_retracted(registrar):
    mend = await hit(registrar)
    await registrar.sync(f"{HEADER}\n0,2025-1,A,40\n1,2025-1,A,70\n2,2025-1,A,80")
    with pytest.raises(Refusal, match="nothing was taken back"):
        await mend()


@pytest.mark.slow
def test_the_command_retracts_and_republishes(tmp_path):
    def run(*words):
        result = CliRunner().invoke(cli, ["--config", *map(str, (tmp_path / "c.toml", *words))])
        assert result.exit_code == 0, result.exception
        return result

    file = export(tmp_path, "student_id,score\n1,41")
    options = (file, "--term", "2025-1", "--course", "A")
    run("sync", "--no-train", *options)
    run("retract", "--dry-run", *options)
    assert "failed" in run("export", "grades").stdout
    assert "Current term: 2025-1" in run("retract", *options).stderr
    assert "in_progress" in run("export", "grades").stdout
