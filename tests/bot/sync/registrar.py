"""An operator's folder: exports typed as text, synced and read back."""

import textwrap

from bot.cli.export.command import COLUMNS, Table, read_table
from bot.published.cache import DocumentCache
from bot.settings.config import load_settings
from bot.sync.pipeline import sync
from storage.database import open_store

GRADES = "student_id,term,course_id,credits,grade"


class Registrar:
    def __init__(self, folder, store_url):
        self.folder, self.store_url, self.files = folder, store_url, 0
        self.configure("")

    def configure(self, text):
        file = self.folder / "config.toml"
        file.write_text(f'{text}\n[storage]\nurl = "{self.store_url}"\n', encoding="utf-8")
        self.settings = load_settings(file)

    def write(self, text):
        self.files += 1
        file = self.folder / f"export{self.files}.csv"
        lines = (line.strip() for line in textwrap.dedent(text).strip().splitlines())
        file.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return file

    async def sync(self, *texts, train=False, **options):
        return await sync(self.settings, [*map(self.write, texts)], train=train, **options)

    async def export(self, name):
        columns = COLUMNS[Table(name)].split()
        rows = await read_table(self.settings, Table(name))
        return [dict(zip(columns, row, strict=True)) for row in rows]

    async def read(self, kind, key=""):
        async with open_store(self.store_url) as store:
            return await (await DocumentCache(store).latest()).get(kind, key)


def class_of(size, term, course_id, grade=lambda number: 50 + number % 50, first=0):
    """Rows under GRADES; `grade` is text, or a function of the student's number."""
    mark = grade if callable(grade) else lambda number: grade
    return "".join(f"\ns{n},{term},{course_id},3,{mark(n)}" for n in range(first, first + size))
