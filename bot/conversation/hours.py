"""The options day=, noday=, after=, before= and at=: read from a request, and said back."""

import re

from babel.dates import get_day_names

from bot.conversation.request import Request
from bot.conversation.text.formatting import either
from bot.conversation.text.meetings import clock, day_name
from bot.conversation.text.translation import N_, _
from bot.conversation.turn import Interruption
from bot.messages import Reply
from engine.planning.timetable.hours import Hours

_TIMES = {
    "after": N_("starting at {time} or later"),
    "before": N_("ending by {time}"),
    "at": N_("in class at {time}"),
}
_WEEK = {
    name.lower(): day
    for locale in ("en", "zh_Hans", "zh_Hant")
    for width in ("abbreviated", "wide")
    for day, name in get_day_names(width, locale=locale).items()
}


def hours_of(request: Request) -> Hours:
    """Interrupts where a day or a time cannot be read."""
    times = (_minutes(request, name) for name in _TIMES)
    return Hours(_days(request, "day"), _days(request, "noday"), *times)


def hours_in_words(hours: Hours) -> dict[str, str]:
    """By option, for those that are set."""
    said = {}
    if hours.days:
        said["day"] = _("on {days}", days=either(map(day_name, hours.days)))
    if hours.not_days:
        said["noday"] = _("not on {days}", days=either(map(day_name, hours.not_days)))
    for name, wording in _TIMES.items():
        if (minutes := getattr(hours, name)) is not None:
            said[name] = _(wording, time=clock(minutes))
    return said


def unreadable(request: Request, name: str, example: str) -> Interruption:
    given = f"{name}={request.option(name)}"
    text = _("I can't read “{given}”. Write it like {example}.", given=given, example=example)
    return Interruption(Reply(text, "unclear"))


def _days(request: Request, name: str) -> tuple[int, ...]:
    try:
        return tuple(sorted({_WEEK[day.lower()] for day in request.ids(name)}))
    except KeyError:
        raise unreadable(request, name, f"{name}=tue,thu") from None


def _minutes(request: Request, name: str) -> int | None:
    if not (given := request.option(name)):
        return None
    if found := re.fullmatch(r"([01]?\d|2[0-4])(?:[:：]([0-5]\d))?", given):
        return int(found[1]) * 60 + int(found[2] or 0)
    raise unreadable(request, name, f"{name}=14:30")
