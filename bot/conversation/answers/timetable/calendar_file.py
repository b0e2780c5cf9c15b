"""A timetable as an iCalendar file."""

import hashlib
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from icalendar import Calendar, Event

from bot.conversation.answers.timetable.dates import is_dated
from bot.conversation.answers.timetable.week import UNDATED_WEEKS, Slot, Week
from bot.conversation.text.formatting import lines, listed
from bot.conversation.text.translation import _
from bot.messages import Attachment, Reply


def calendar_file(week: Week) -> Reply:
    settings, term = week.turn.settings.calendar, week.term
    is_now = term == week.turn.reader.catalogue.current_term
    calendar = Calendar(prodid="-//Coursewise//Timetable//EN", version="2.0")
    left_out, days, is_whole = [week.name(each) for each in week.unknown], list[date](), True
    for slot in week.slots:
        has_dates = is_dated(slot.meeting, term, settings)
        dates = week.dates(slot.meeting) if has_dates or is_now else None
        if dates is None or slot.meeting.clock is None:
            left_out.append(week.name(slot.of))
        elif dates:
            calendar.add_component(_event(week, slot, slot.meeting.clock, dates))
            days += dates
            is_whole = is_whole and has_dates
    if not days:
        text = _(
            "I can't make a calendar file: I lack the dates or clock times of {term}.", term=term
        )
        return Reply(text, "no_data")
    calendar.add_missing_timezones(
        first_date=min(days) - timedelta(366), last_date=max(days) + timedelta(366)
    )
    text = lines(
        _(
            "Here is the calendar file for {term}, from {first} to {last}.",
            term=term,
            first=min(days),
            last=max(days),
        )
        if is_whole
        else _(
            "I don't hold the dates of {term}, so this calendar file "
            "covers only the next {weeks} weeks.",
            term=term,
            weeks=UNDATED_WEEKS,
        ),
        _(
            "Left out, for want of a time or dates: {courses}.",
            courses=listed(dict.fromkeys(left_out)),
        )
        if left_out
        else None,
        _("Open it in a calendar app. It does not follow later changes."),
    )
    file = Attachment("timetable.ics", "text/calendar", calendar.to_ical())
    return Reply(text, "ok" if is_whole else "no_data", files=(file,))


def _event(week: Week, slot: Slot, clock: tuple[int, int], dates: list[date]) -> Event:
    settings, meeting = week.turn.settings.calendar, slot.meeting
    # UTC is what an unset zone reads as. A time with no zone is the same on every wall clock.
    zone = None if settings.time_zone == "UTC" else ZoneInfo(settings.time_zone)

    def at(day: date, minutes: int) -> datetime:
        return datetime.combine(day, time(), zone) + timedelta(minutes=minutes)

    weekly = [dates[0] + timedelta(step) for step in range(0, (dates[-1] - dates[0]).days + 1, 7)]
    # The same on every export, so that importing again updates the events.
    section = slot.of.section
    key = week.term, slot.of.course_id, section.label, section.component, meeting._replace(room="")
    event = Event()
    event.add("uid", hashlib.sha256(repr(key).encode()).hexdigest()[:32] + "@coursewise")
    event.add("dtstamp", datetime.fromtimestamp(week.turn.reader.catalogue.synced_at, UTC))
    event.add("summary", week.name(slot.of))
    event.add(
        "description", lines(week.turn.terms.course(slot.of.course_id), week.teachers(slot.of))
    )
    event.add("dtstart", at(dates[0], clock[0]))
    event.add("dtend", at(dates[0], clock[1]))
    event.add("rrule", {"freq": "weekly", "count": len(weekly)})
    for day in (day for day in weekly if day not in dates):
        event.add("exdate", at(day, clock[0]))
    if meeting.room:
        event.add("location", meeting.room)
    return event
