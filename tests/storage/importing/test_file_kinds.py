"""What every kind of input file must do, and the traits that a new kind may declare."""

from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import select

from storage.errors import Refusal
from storage.importing.file_kinds import FILE_KINDS, TABLE_RULES
from storage.importing.file_kinds.kind import FileKind, Reading, as_they_are
from storage.importing.merging.rules import TableRules
from storage.importing.options import Importing, kind_names
from storage.importing.vocabulary import shipped
from storage.sync.undo import undo_latest
from storage.tables import records
from tests.storage.registrar import export

every_kind = pytest.mark.parametrize("kind", FILE_KINDS.values(), ids=FILE_KINDS)


async def contents(store):
    async with store.read() as connection:
        return {
            table.name: sorted(await connection.execute(select(*table.live.c[table.columns])))
            for table in records.RECORD_TABLES
        }


def test_every_kind_can_be_declared_and_every_table_has_rules():
    assert kind_names() == sorted(FILE_KINDS)
    assert {*TABLE_RULES} == {table.name for table in records.RECORD_TABLES}
    with pytest.raises(ValueError, match=r"choose activity.*ignore"):
        Importing(kinds={"a.csv": "marks"})


@pytest.mark.parametrize("kind", [k for k in FILE_KINDS.values() if k.tables], ids=lambda k: k.name)
async def test_its_sample_is_recognised_stored_once_and_undone(kind, registrar):
    """After the samples of the tables that it is verified against."""
    needed = {table for rules in kind.tables for table in rules.against}
    for other in reversed(FILE_KINDS.values()):
        if other is not kind and {rules.table for rules in [*other.tables][:1]} & needed:
            await registrar.sync(other.sample)
    before = await contents(registrar.store)
    report = await registrar.sync(kind.sample)
    assert [part.kind for part in report.batch.parts] == [kind.name]
    own = next(iter(kind.tables))
    assert report.changes.tallies[own.table.name].added
    assert own.subject in report.changes.summary
    again = await registrar.sync(kind.sample + "\n")
    assert again.batch and not again.changed
    await undo_latest(registrar.store)
    assert await contents(registrar.store) == before


@every_kind
def test_the_manual_names_it_and_the_fields_that_it_needs(kind):
    manual = "".join(page.read_text() for page in (Path(__file__).parents[3] / "docs").glob("*.md"))
    assert f"\n| {kind.name} |" in manual
    assert [field for field in kind.needs if field not in manual] == []


@pytest.fixture
def syllabus(monkeypatch):
    """A made-up kind, which keeps its rows in an existing table."""

    def verify(delta, tables):
        if unknown := {*delta.written["course_id"]} - {*tables["courses"]["course_id"]}:
            raise Refusal(f"no course {min(unknown)}")
        return ["All courses are known."]

    def reshape(sheet, importing):
        is_its = sheet.names[0] == "Platform"
        return replace(sheet, names=["program", "course_id", "block"]) if is_its else None

    rules = TableRules(
        records.course_programs,
        "syllabus",
        replaces=("program",),
        verify=verify,
        against=(records.courses,),
    )
    kind = FileKind(
        name="syllabus",
        sample="",
        needs=("program", "course_id"),
        optional=("block",),
        readings={"block": Reading(str.lower)},
        reshape=reshape,
        fits=lambda clues: "block" in clues.fields,
        tables={rules: lambda frame: as_they_are(frame.rename(columns={"block": "category"}))},
    )
    monkeypatch.setitem(shipped("headers")["own_fields"], "syllabus", {"block": ["模块"]})
    monkeypatch.setitem(TABLE_RULES, "course_programs", rules)
    monkeypatch.setattr("storage.importing.recognition.FILE_KINDS", {kind.name: kind} | FILE_KINDS)
    monkeypatch.setitem(FILE_KINDS, kind.name, kind)


async def test_a_kind_may_reshape_verify_and_replace(syllabus, registrar, tmp_path):
    catalogue = "course_id,credits\nA1,3\nB1,3\n"
    rules = "program,course_id,模块\nArt,A1,CORE\nArt,B1,CORE\nLaw,B1,FREE\n"
    assert "All courses are known." in (await registrar.sync(catalogue, rules)).changes.notes
    with pytest.raises(Refusal, match="no course Z9"):
        await registrar.sync("program,course_id,block\nArt,Z9,core\n")
    await registrar.sync(export(tmp_path, "Platform,course_id,credits\nArt,A1,\n"))
    stored = (await contents(registrar.store))["course_programs"]
    assert stored == [("A1", "Art", ""), ("B1", "Law", "free")]
