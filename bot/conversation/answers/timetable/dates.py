"""On which days of the calendar a weekly meeting falls."""

from datetime import date, timedelta

from bot.settings.academic import Calendar
from engine.planning.timetable.meetings import NO_YEAR, Meeting, Weeks

Span = tuple[date, date]


def dates_of(meeting: Meeting, term: str, calendar: Calendar, fallback: Span) -> list[date] | None:
    """None where its weeks cannot be placed. Week 1 is the one in which the term begins.

    `fallback` stands in for a term without dates, for what meets every week.
    """
    weeks, span = meeting.weeks, calendar.term_dates.get(term)
    if weeks.part or (weeks.numbers and span is None):
        return None
    first, last = _own_span(weeks) or span or fallback
    start = first + timedelta((meeting.day - first.weekday()) % 7)
    days = (start + timedelta(step) for step in range(0, (last - start).days + 1, 7))
    return [
        day
        for day in days
        if not calendar.is_off(day)
        and (not span or not weeks.numbers or _week(day, span[0]) in weeks.numbers)
        and (not weeks.dates or _is_within(day, weeks.dates))
    ]


def is_dated(meeting: Meeting, term: str, calendar: Calendar) -> bool:
    return term in calendar.term_dates or _own_span(meeting.weeks) is not None


def _own_span(weeks: Weeks) -> Span | None:
    return weeks.dates if weeks.dates and weeks.dates[0].year != NO_YEAR else None


def _week(day: date, first: date) -> int:
    return ((day - first).days + first.weekday()) // 7 + 1


def _is_within(day: date, span: Span) -> bool:
    if span[0].year != NO_YEAR:
        return span[0] <= day <= span[1]
    first, now, last = ((each.month, each.day) for each in (span[0], day, span[1]))
    return first <= now <= last if first <= last else now >= first or now <= last
