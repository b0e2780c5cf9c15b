"""Days, times and parts of a course, in the reader's language."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from babel.dates import format_skeleton, get_day_names

from bot.conversation.text.formatting import bracketed, clauses, listed, locale
from bot.conversation.text.translation import N_, _, current_language
from engine.planning.timetable.meetings import (
    ALTERNATE,
    HALVES,
    MOST_WEEKS,
    Meeting,
    Section,
    Weeks,
)

COMPONENTS = {
    "lecture": N_("lecture"),
    "lab": N_("lab"),
    "recitation": N_("recitation"),
    "discussion": N_("discussion"),
    "tutorial": N_("tutorial"),
    "seminar": N_("seminar"),
    "practical": N_("practical"),
    "workshop": N_("workshop"),
    "studio": N_("studio"),
}
PARTS = {
    HALVES[0]: N_("first half of term"),
    HALVES[1]: N_("second half of term"),
    ALTERNATE: N_("alternate weeks"),
}


def day_name(day: int, *, short: bool = False) -> str:
    """Monday is 0."""
    is_short = short or current_language() != "en"
    return str(get_day_names("abbreviated" if is_short else "wide", locale=locale())[day])


def component_name(component: str) -> str:
    return _(COMPONENTS[component]) if component in COMPONENTS else component


def section_name(label: str) -> str:
    return label and _("Section {label}", label=label)


def clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def hours(meeting: Meeting) -> str:
    """With its weeks, unless it meets all term."""
    if meeting.clock:
        text = "–".join(map(clock, meeting.clock))
    else:
        numbers = [int(each) for each in meeting.periods if each.isdecimal()]
        named = [each for each in meeting.periods if not each.isdecimal()]
        text = _("period {numbers}", numbers=", ".join([*_ranges(numbers), *named]))
    return bracketed(text, _weeks(meeting.weeks))


def when(meetings: Iterable[Meeting], *, short: bool = False) -> str:
    """Days that share a time are named together: Tuesday and Thursday 14:00–15:30."""
    days: dict[str, dict[int, None]] = defaultdict(dict)
    for meeting in sorted(meetings, key=in_order):
        days[hours(meeting)][meeting.day] = None
    return clauses(
        f"{listed(day_name(day, short=short) for day in alike)} {time}"
        for time, alike in days.items()
    )


def section_time(section: Section, *, short: bool = False) -> str:
    """A time that was not understood is quoted as the registrar wrote it."""
    if section.state == "unread":
        return _("“{text}”", text=section.text)
    fixed = [when(section.meetings, short=short)] if section.meetings else []
    if section.state == "unannounced":
        return clauses([*fixed, _("time not announced")])
    return fixed[0] if fixed else _("no set hours")


def in_order(meeting: Meeting) -> tuple[int, tuple[int, ...], list[str]]:
    return meeting.day, meeting.clock or (), [each.rjust(2, "0") for each in meeting.periods]


def _weeks(weeks: Weeks) -> str:
    parts = []
    if weeks.numbers == tuple(range(1, MOST_WEEKS + 1, 2)):
        parts.append(_("odd weeks"))
    elif weeks.numbers == tuple(range(2, MOST_WEEKS + 1, 2)):
        parts.append(_("even weeks"))
    elif weeks.numbers:
        parts.append(_("weeks {numbers}", numbers=", ".join(_ranges(weeks.numbers))))
    if weeks.dates:
        days = (format_skeleton("MMMd", day, locale=locale()) for day in weeks.dates)
        parts.append("–".join(dict.fromkeys(days)))
    if weeks.part:
        parts.append(_(PARTS[weeks.part]) if weeks.part in PARTS else weeks.part)
    return clauses(parts)


def _ranges(numbers: Sequence[int]) -> list[str]:
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    spans = ([number for _place, number in run] for _gap, run in runs)
    return [f"{span[0]}–{span[-1]}" if span[1:] else str(span[0]) for span in spans]
