"""Gives understanding the names that one university and one person use, off the event loop."""

import asyncio
import logging
import re
from functools import partial

from bot.access.reader import Reader
from bot.conversation.understanding.courses import CourseFinder
from bot.conversation.understanding.directory import Directory
from bot.conversation.understanding.interpret import may_use
from bot.conversation.understanding.readings import Context
from bot.conversation.understanding.student_names import students_of
from bot.conversation.understanding.understand import Question, understand
from bot.meaning.model import LanguageModel
from bot.published.documents import Catalogue

log = logging.getLogger(__name__)

Indexes = tuple[CourseFinder, Directory]


class Listener:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._indexes: tuple[Catalogue, asyncio.Task[Indexes]] | None = None

    async def questions(self, text: str, reader: Reader) -> list[Question]:
        names = tuple(sorted(set((await students_of(reader)).values())))
        indexes = await self._indexes_of(reader.catalogue)
        context = Context(*indexes, reader.roles, reader.own_courses, names)
        return await asyncio.to_thread(self._understand, text, context)

    async def finder(self, catalogue: Catalogue) -> CourseFinder:
        return (await self._indexes_of(catalogue))[0]

    def _understand(self, text: str, context: Context) -> list[Question]:
        allowed = partial(may_use, context.roles)
        if encoder := self._model.encoder():
            try:
                return understand(text, context, encoder, allowed)
            except OSError:  # as when the model's file has been removed
                log.exception("The language model failed, so a message was read by its wording")
        return understand(text, context, None, allowed)

    async def _indexes_of(self, catalogue: Catalogue) -> Indexes:
        """Built once for each catalogue, however many messages wait for them."""
        if self._indexes is None or self._indexes[0] is not catalogue:
            self._indexes = catalogue, asyncio.create_task(asyncio.to_thread(_index, catalogue))
        return await asyncio.shield(self._indexes[1])


def _index(catalogue: Catalogue) -> Indexes:
    prefixes = {
        found[0] for id_ in catalogue.courses if (found := re.match(r"[A-Z]{2,}(?=\W?\d)", id_))
    }
    named = {"program": catalogue.rank_basis, "dept": sorted(prefixes)}
    return CourseFinder(catalogue.courses.values()), Directory({}, named)
