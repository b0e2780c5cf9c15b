"""Writes made-up exports, and reads or syncs them."""

import itertools
import textwrap

from storage.importing.options import Grading, Importing
from storage.importing.read import read_exports
from storage.records import loading
from storage.sync.applying import import_files

HEADER = "student_id,term,course_id,grade"
_numbers = itertools.count()


def export(folder, content, name=None, encoding="utf-8"):
    path = folder / (name or f"export{next(_numbers)}.csv")
    if isinstance(content, str):
        content = textwrap.dedent(content).lstrip("\n").encode(encoding)
    path.write_bytes(content)
    return path


def read(path, grading=None, set_aside=False, **importing):
    paths = path if isinstance(path, list) else [path]
    return read_exports(
        paths, Grading(**grading or {}), Importing(**importing), set_aside=set_aside
    )


def rows(frame, columns):
    """Sorted tuples, or plain values for one column. NaN comes as None."""
    names = columns.split()
    picked = frame[names].astype(object)
    found = sorted(map(tuple, picked.where(picked.notna(), None).to_numpy()), key=str)
    return found if len(names) > 1 else [row[0] for row in found]


def attempts(batch, columns="student_id term course_id grade"):
    return rows(batch.tables["attempts"], columns)


class Registrar:
    def __init__(self, store, folder):
        self.store, self.folder = store, folder
        self.grading, self.importing = Grading(), Importing()

    async def sync(self, *contents, **options):
        paths = [export(self.folder, c) if isinstance(c, str) else c for c in contents]
        return await import_files(self.store, paths, self.grading, self.importing, **options)

    async def load(self):
        return await loading.load(self.store, self.grading, self.importing)

    async def stored(self, columns, frame="attempts"):
        return rows(getattr(await self.load(), frame), columns)
