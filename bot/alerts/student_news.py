"""Queues what students who have agreed are to hear of a change in their coursework."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from bot.published.cache import DocumentCache
from bot.published.coursework import CHANGES, Change
from bot.settings.config import Settings
from storage import publishing
from storage.accounts import privacy
from storage.database import Store
from storage.messaging import student_news
from storage.messaging.student_news import News

CLEAR_FALL = 0.15
FALL_TO_SAFETY = 0.05  # enough where it takes the risk below the threshold


def has_improved(before: float, after: float, threshold: float) -> bool:
    return before - after >= (FALL_TO_SAFETY if after < threshold <= before else CLEAR_FALL)


@asynccontextmanager
async def telling_students(store: Store, settings: Settings) -> AsyncIterator[None]:
    """Around one rebuilding, since the next one's changes replace its own."""
    before = (await publishing.current(store)).get(CHANGES.layer)
    yield
    if (await publishing.current(store)).get(CHANGES.layer) == before:
        return
    if ids := await student_news.agreed(store) - await privacy.opted_out(store):
        changes = await (await DocumentCache(store).latest()).get(CHANGES)
        theirs = (each for each in (changes.students if changes else ()) if each.student_id in ids)
        threshold = settings.alerts.threshold
        await student_news.queue(
            store, ((each.student_id, news) for each in theirs for news in _news(each, threshold))
        )


def _news(change: Change, threshold: float) -> Iterator[News]:
    yield from (News(change.term, change.course_id, name) for name in change.newly_missing)
    if has_improved(change.risk_before, change.risk_after, threshold):
        yield News(change.term, change.course_id, risk_before=change.risk_before)
