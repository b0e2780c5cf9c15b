"""Every table says how it is erased, restored and encrypted, and erasure misses no id."""

import re

import pytest
from sqlalchemy import JSON, LargeBinary, Text, func, insert, select

from storage.accounts.privacy import forget_student
from storage.messaging.inbox import forget_buttons
from storage.records.erasure import erase
from storage.tables import metadata
from storage.tables.base import care_of

PERSONAL = re.compile("(.+_)?((student|person|chat)(_id)?|guesser|email|login)")
every_table = pytest.mark.parametrize("table", metadata.sorted_tables, ids=str)


def erasable(table):
    left = care_of(table).get("unerased", {})
    return [c for c in table.c if PERSONAL.fullmatch(c.name) and c.name not in left]


def row_of(table, number):
    """Every text in it is one student's id."""
    values = {Text: f"S{number}", LargeBinary: b"sealed", JSON: []}
    row = {column.name: values.get(type(column.type), number) for column in table.c}
    flags = {column.name: True for column in table.c if column.type.python_type is bool}
    return row | flags | ({"role": "student"} if "role" in row else {})


@every_table
def test_it_declares_its_care_in_terms_of_its_own_columns(table):
    assert "care" in table.info, "give the table info=care(...)"
    care = care_of(table)
    assert care["restored"] in ("backup", "live", "merged")
    assert care["restored"] == "backup" or not care.get("bulk")
    named = {care.get("student"), care.get("channel_chat"), *care.get("unerased", ())}
    assert named - {None, ""} <= {*table.c.keys()}


@every_table
def test_bytes_are_encrypted_unless_they_are_published(table):
    binary = {column.name for column in table.c if isinstance(column.type, LargeBinary)}
    assert {*care_of(table).get("encrypted", ())} == binary or table.name == "documents"


async def test_erasure_leaves_no_id_of_the_student_and_every_row_of_another(store):
    personal = [table for table in metadata.sorted_tables if erasable(table)]
    parents = {key.column.table for table in personal for key in table.foreign_keys}
    filled = [table for table in metadata.sorted_tables if table in {*personal, *parents}]
    async with store.write() as connection:
        for table in filled:
            await connection.execute(insert(table), [row_of(table, 1), row_of(table, 2)])
    assert await erase(store, "S1")
    await forget_student(store, "S1")
    await forget_buttons(store, "S1")
    async with store.read() as connection:
        for column in (column for table in personal for column in erasable(table)):
            assert list(await connection.scalars(select(column))) == ["S2"], column
        for table in (each for each in parents if "gradebook" not in each.name):  # those are shared
            assert await connection.scalar(select(func.count()).select_from(table)) == 1, table
